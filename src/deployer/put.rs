use super::name::Deployer;
use crate::model::Field;

/// A request to replace an object with its whole manifest, which drops whatever the cluster has filled in.
#[derive(Clone, Debug)]
pub(crate) struct Put {
    pub by: Option<Deployer>,
    /// The words that ask for it.
    pub marker: &'static str,
    pub field: Field,
    /// Whether the live object asks for it, which no deploy undoes for as long as that is refused.
    pub is_live: bool,
    /// What it depends on, as the end of a clause, where it is not known to happen.
    pub condition: &'static str,
    /// A sentence on what to do in its place.
    pub alternative: &'static str,
}

impl Put {
    /// Asked for by whoever runs the tool.
    pub(crate) fn by_flag(by: Option<Deployer>) -> Self {
        Self {
            by,
            marker: if by == Some(Deployer::Helm) {
                "--force (Helm 4: --force-replace)"
            } else {
                "the option to replace"
            },
            field: Field::at("metadata.name"),
            is_live: false,
            condition: "",
            alternative: "It cannot change an immutable field anyway.",
        }
    }

    /// Who replaces and why, as a clause.
    pub fn clause(&self) -> String {
        let tool = self.by.map_or_else(|| "the deployer".to_owned(), |by| by.to_string());
        format!("{} has {tool} replace it with its manifest", self.marker)
    }

    pub fn remedy(&self) -> String {
        let Self { marker, alternative, .. } = self;
        match self.is_live {
            true => format!("Remove {marker} from the manifest, and then from the live object. {alternative}"),
            false => format!("Deploy without {marker}. {alternative}"),
        }
    }
}
