use statewarden::{Waiver, internals::succession::Mapping};

/// What the user has said beyond the manifests.
#[derive(Clone, Debug, Default)]
pub struct Choices {
    /// Protected claims may be moved.
    pub protected: bool,
    /// Hostnames may change under a program that keeps them in its data.
    pub new_hostnames: bool,
    /// A Flux or Argo CD that cannot be seen from here is suspended.
    pub suspended: bool,
    /// The Helm release that is about to be deployed.
    pub release: Option<String>,
    /// That release's namespace.
    pub release_namespace: Option<String>,
    /// Which workloads and claims take the place of which.
    pub mappings: Vec<Mapping>,
    /// The image with rsync, in place of [`COPY_IMAGE`](super::COPY_IMAGE).
    pub copy_image: Option<String>,
    /// A policy that no label shows forbids pods that run as root.
    pub without_root: bool,
    /// A LimitRange or a quota refuses a copy's small requests, and has admitted its workload's.
    pub with_workloads_resources: bool,
    /// Those of the settings that hold today.
    pub waivers: Vec<Waiver>,
}
