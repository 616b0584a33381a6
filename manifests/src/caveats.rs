//! What a check did not read or did not compare, which every front end says beside its findings.

use statewarden::Finding;

use crate::namespaces::{explain_existing, explain_namespaces};
use crate::{InputError, Manifests};

/// Why the findings may not be the whole story.
#[doc(hidden)]
pub struct Caveats {
    /// Manifests that a later one overwrites.
    pub warnings: Vec<InputError>,
    /// Objects that could not be named or paired.
    pub notes: Vec<String>,
}

/// Those of an upgrade's three inputs. A finding that one of them may explain is told so.
#[doc(hidden)]
pub fn caveats(findings: &mut [Finding], new: &Manifests, deployed: &Manifests, existing: &Manifests) -> Caveats {
    let inputs = [new, deployed, existing];
    let run_together = inputs.into_iter().flat_map(Manifests::sources).flat_map(|source| &source.warnings);
    let unpaired = [explain_namespaces(findings, new, deployed), explain_existing(findings, new, existing)];
    Caveats {
        warnings: run_together.chain(new.overridden()).cloned().collect(),
        notes: inputs.into_iter().flat_map(Manifests::notes).chain(unpaired.into_iter().flatten()).collect(),
    }
}
