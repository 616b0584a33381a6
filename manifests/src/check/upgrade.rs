use statewarden::{Applier, Cluster, Deploy, Deployer, Object, Settings};

/// What is about to be applied, and what is known of the cluster that it goes to.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Upgrade<'a> {
    /// The new render.
    pub new: &'a [Object],
    /// The render that is deployed now. Empty for a first install.
    pub deployed: &'a [Object],
    /// Objects that exist in the cluster. One that the release also holds is taken as its live state.
    pub existing: &'a [Object],
    /// The cluster itself. Without it, whatever is not given here is unknown.
    pub live: Option<&'a dyn Cluster>,
    /// How the render is applied.
    pub applier: Applier,
    /// The tool that deploys it. Without one the settings decide, and then each object's tracking marks.
    pub deployer: Option<Deployer>,
    /// Another render of the input that gave `new`, if there is one. It tells a random password from an edited one.
    pub second_render: &'a [Object],
    /// The Kustomization, HelmRelease or Application that deploys it, as it will be or else as it was.
    pub unit: Option<&'a Object>,
    /// Whether that unit changes in such a way that it uninstalls what it had, and then installs this.
    pub reinstalls: bool,
    /// Whether Helm is run with `--take-ownership`.
    pub takes_ownership: bool,
}

impl<'a> Upgrade<'a> {
    /// A first install of `new` into a cluster of which nothing is known.
    pub fn new(new: &'a [Object]) -> Self {
        Self {
            new,
            deployed: &[],
            existing: &[],
            live: None,
            applier: Applier::Auto,
            deployer: None,
            second_render: &[],
            unit: None,
            reinstalls: false,
            takes_ownership: false,
        }
    }

    pub(super) fn deploy_to<'c>(&self, cluster: &'c dyn Cluster, settings: &Settings) -> Deploy<'c> {
        let deploy = Deploy::new(cluster, settings).by(self.deployer).applying(self.applier);
        let deploy = self.unit.map_or(deploy, |unit| deploy.under(unit));
        if self.takes_ownership { deploy.taking_ownership() } else { deploy }
    }
}
