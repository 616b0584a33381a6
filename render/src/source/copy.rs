use std::path::PathBuf;

/// What the settings put in place of a download. In that of a chart, `{version}` stands for the version.
#[derive(Clone, Debug, PartialEq)]
pub enum LocalCopy {
    /// A path in the repository, which is read at each revision.
    Inside(String),
    /// A folder or a file anywhere.
    Outside(PathBuf),
}
