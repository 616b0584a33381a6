use super::name::Deployer;
use crate::model::Field;

/// A request to delete an object and create it again.
#[derive(Clone, Debug)]
pub struct Force {
    pub(crate) by: Deployer,
    /// When it is carried out.
    pub when: Forced,
    pub(crate) field: Field,
    /// The words to remove.
    pub(crate) marker: &'static str,
    /// Whether the live object asks for it, which an edit to the manifest does not undo in time.
    pub(crate) is_live: bool,
}

/// When a [`Force`] deletes the object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Forced {
    /// At every deploy.
    Always,
    /// When the API server finds the update invalid.
    OnRefusal,
}

impl Force {
    /// Who forces and why, as a clause.
    pub(crate) fn clause(&self, known: Option<Deployer>) -> String {
        let Self { by, marker, .. } = self;
        let cause = if self.when == Forced::OnRefusal { " when its update is refused" } else { "" };
        let condition = if known.is_some() { "" } else { ", if that tool deploys it" };
        format!("{marker} has {by} delete and create it{cause}{condition}")
    }

    /// Taking the marker out of Git is a change too, which the live copy's force would meet.
    pub(crate) fn remedy(&self) -> String {
        let marker = self.marker;
        match self.by.tool().pause() {
            Some(pause) if self.is_live => format!(
                "The live object asks for force too, so first {pause}. Then remove {marker} from the live object and \
                 from the manifest, and resume."
            ),
            _ => format!("Remove {marker} from the manifest. No annotation that keeps an object overrides it."),
        }
    }
}
