/// What a unit says for all its objects.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Options {
    pub deletes: Deletes,
    /// Argo CD's `Prune=false` or `Delete=false`, which an object's own option outranks.
    pub keeps_by_default: bool,
    /// Whether the unit itself is going, which tools guard against with other markers than a prune.
    pub is_uninstall: bool,
    /// Whether what a deleted object owns stays.
    pub orphans: bool,
    /// The unit is a ResourceSet, which has other annotations than the rest of Flux.
    pub is_resource_set: bool,
    /// Flux's `force`.
    pub forces: bool,
    /// Argo CD's `Replace=true`, and a HelmRelease's `upgrade.force`.
    pub replaces: bool,
    /// Argo CD's `ApplyOutOfSyncOnly=true`.
    pub applies_only_changes: bool,
    /// None if the unit leaves it open.
    pub is_server_side: Option<bool>,
    /// How a Helm release is begun, and so goes on unless something says otherwise.
    pub installs_server_side: Option<bool>,
    /// Every unit's controller does, Flux's for Helm too.
    pub forces_conflicts: bool,
    /// Whether Helm takes over an object that is not marked as its release's. None if nothing says.
    pub takes_ownership: Option<bool>,
    pub creates_namespace: bool,
}

/// When it deletes what it no longer has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Deletes {
    Never,
    /// When someone asks for a sync with pruning.
    OnRequest,
    /// Unless its Helm is new enough to see that another release has adopted the object.
    WithOlderHelm,
    #[default]
    Always,
}

impl From<bool> for Deletes {
    fn from(deletes: bool) -> Self {
        if deletes { Self::Always } else { Self::Never }
    }
}
