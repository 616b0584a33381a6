//! Which requests call a rule.

use crate::{Kind, Operation};

/// A kind that a rule judges, and the requests for which it is called.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Watch {
    /// The kind.
    pub kind: Kind,
    /// Empty if the kind is judged only outside admission.
    pub operations: &'static [Operation],
    /// For the `scale` subresource: which replica counts are worth looking up the parent for.
    pub(crate) scale: Option<fn(i64) -> bool>,
}

impl Watch {
    pub(crate) const fn on(kind: Kind, operations: &'static [Operation]) -> Self {
        Self { kind, operations, scale: None }
    }

    pub(crate) const fn writes(kind: Kind) -> Self {
        Self::on(kind, &[Operation::Create, Operation::Update])
    }

    pub(crate) const fn manifests(kind: Kind) -> Self {
        Self::on(kind, &[])
    }

    pub(crate) const fn scale(kind: Kind, matters: fn(i64) -> bool) -> Self {
        Self { kind, operations: &[Operation::Update], scale: Some(matters) }
    }

    /// The resource as a webhook rule names it, such as `deployments/scale`.
    pub fn resource(&self) -> String {
        format!("{}{}", self.kind.plural(), if self.scale.is_some() { "/scale" } else { "" })
    }
}

/// The watches of a rule that judges these kinds, and only outside admission.
macro_rules! manifests {
    ($($kind:ident),* $(,)?) => { &[$($crate::Watch::manifests($crate::Kind::$kind)),*] };
}
pub(crate) use manifests;

/// A rule's own watches, then one for each kind of which the table of operators has a fact with such an outcome.
macro_rules! and_operators {
    ($own:expr, $operations:expr, $outcome:pat) => {{
        const fn is_watched(kind: $crate::Kind) -> bool {
            let Some(operator) = kind.operator() else { return false };
            let mut lists = operator.facts;
            while let [list, others @ ..] = lists {
                let mut facts = *list;
                while let [fact, rest @ ..] = facts {
                    if matches!(fact.outcome, $outcome) {
                        return true;
                    }
                    facts = rest;
                }
                lists = others;
            }
            false
        }
        const OWN: &[$crate::Watch] = &$own;
        const PADDED: &([$crate::Watch; OWN.len() + $crate::Kind::ALL.len()], usize) = &{
            let (mut watches, mut count, mut kinds) =
                ([$crate::Watch::manifests($crate::Kind::Pod); _], OWN.len(), $crate::Kind::ALL);
            watches.split_at_mut(count).0.copy_from_slice(OWN);
            while let [kind, rest @ ..] = kinds {
                if is_watched(*kind) {
                    watches[count] = $crate::Watch::on(*kind, $operations);
                    count += 1;
                }
                kinds = rest;
            }
            (watches, count)
        };
        &const { *PADDED.0.first_chunk::<{ PADDED.1 }>().expect("the count is within the array") }
    }};
}
pub(crate) use and_operators;
