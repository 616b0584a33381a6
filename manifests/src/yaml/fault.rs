//! Why a text cannot be read.

pub(super) const NO_ANCHOR: &str = "this alias has no anchor; if it is a value, quote it";

/// What is wrong with a text, and at which byte. The cause never quotes a value, as any may be a secret.
#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
pub(crate) struct Fault {
    pub offset: usize,
    pub cause: String,
    pub kind: FaultKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum FaultKind {
    /// The text is not YAML.
    Syntax,
    /// The YAML is not what was expected.
    Content,
    /// The text is past a limit, so the rest of it is not worth reading.
    OverLimit,
    /// The same, for what its aliases add.
    OverBudget,
    /// The text has yet to be rendered.
    Template,
}

impl Fault {
    pub fn new(offset: usize, cause: impl Into<String>) -> Self {
        Self { offset, cause: cause.into(), kind: FaultKind::Content }
    }

    pub(super) fn syntax(offset: usize, problem: &str) -> Self {
        Self { offset, cause: format!("invalid YAML: {problem}"), kind: FaultKind::Syntax }
    }

    pub fn too_deep(offset: usize) -> Self {
        Self::over_limit(offset, format!("nested deeper than the limit of {} levels", crate::limits::NESTING))
    }

    pub fn over_limit(offset: usize, cause: String) -> Self {
        Self { offset, cause, kind: FaultKind::OverLimit }
    }

    pub fn template(offset: usize) -> Self {
        let cause =
            "this is a template, not a manifest: render it with `helm template CHART`, and check what that prints";
        Self { offset, cause: cause.into(), kind: FaultKind::Template }
    }
}
