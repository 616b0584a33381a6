//! Reads Kubernetes manifests and judges an upgrade with statewarden's rules.
//!
//! The crate is pure: it takes text and returns values, so it runs in a browser as it does in the CLI.
//!
//! ```
//! use statewarden::Settings;
//! use statewarden_manifests::{Manifests, Source, Upgrade, check, locate};
//!
//! let text = "
//! apiVersion: v1
//! kind: PersistentVolumeClaim
//! metadata: {name: data}
//! spec:
//!   accessModes: [ReadWriteOnce]
//!   resources: {requests: {storage: 100m}}
//! ";
//! let render = Manifests::from(Source::parse("claim.yaml", text, "default"));
//! assert_eq!(render.errors().count(), 0);
//!
//! let findings = check(&Upgrade::new(render.objects()), &Settings::default());
//! let located = locate(findings, &[&render]);
//! assert_eq!(located[0].finding.rule.id, "claim-size-typo");
//! assert_eq!(located[0].location.as_ref().map(|location| location.line), Some(7));
//! ```

mod caveats;
mod check;
mod error;
mod excerpt;
mod fix;
mod index;
pub mod limits;
mod lines;
mod locate;
mod lookalike;
mod manifests;
mod namespaces;
mod objects;
mod parsed;
mod repeats;
mod response;
mod single;
mod source;
mod values;
mod waive;
mod yaml;

#[doc(hidden)]
pub use caveats::{Caveats, caveats};
pub use check::{Upgrade, check, check_together, ranked, scan};
pub use error::InputError;
pub use excerpt::Excerpt;
pub use fix::{FixedFile, Fixes, fix};
pub use index::Index;
pub use locate::{LocatedFinding, Location, locate};
pub use manifests::Manifests;
#[doc(hidden)]
pub use namespaces::parse_namespace;
pub use objects::misspelling;
#[doc(hidden)]
pub use repeats::overwritten_manifests;
pub use response::Response;
pub use single::{Review, parse_review, parse_settings};
pub use source::Source;
pub use values::{Document, parse_documents};
pub use waive::{Waived, waive};
