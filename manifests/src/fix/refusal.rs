/// Why an edit is not made.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub(super) enum Refusal {
    #[error("Helm rendered this from a template, so change the chart or its values")]
    Rendered,
    #[error("the field is shared through a YAML anchor, so an edit could change other places")]
    Shared,
    #[error("the field is written in a way that cannot be edited safely")]
    Layout,
}
