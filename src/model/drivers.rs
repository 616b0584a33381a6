//! What well-known storage drivers do, as their own source says, and the CSIDriver in their own manifests.

use super::{Json, Quantity};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Attachment {
    /// The volume is attached to one node at a time.
    Attached,
    /// The volume is mounted over the network, with no attach step.
    Unattached,
    /// The volume lives on one node, and is never attached.
    NodeLocal,
}

#[derive(Clone, Copy)]
pub(crate) struct Driver {
    names: &'static [&'static str],
    pub attachment: Attachment,
    /// Whether its filesystems can only ever be written from one node.
    block_only: bool,
    pub max_size: Option<Quantity>,
}

const fn driver(names: &'static [&'static str], attachment: Attachment) -> Driver {
    Driver { names, attachment, block_only: false, max_size: None }
}

const fn disk(names: &'static [&'static str]) -> Driver {
    Driver { block_only: true, ..driver(names, Attachment::Attached) }
}

impl Driver {
    const fn up_to(self, tebibytes: i64) -> Self {
        Self { max_size: Some(Quantity::tebibytes(tebibytes)), ..self }
    }
}

/// The provisioner of a class whose volumes are all made by hand, and mostly local.
pub(crate) const NO_PROVISIONER: &str = "kubernetes.io/no-provisioner";
pub(crate) const TRIDENT: &str = "csi.trident.netapp.io";

const DRIVERS: &[Driver] = &[
    disk(&["ebs.csi.aws.com", "ebs.csi.eks.amazonaws.com", "kubernetes.io/aws-ebs"]).up_to(64),
    disk(&["pd.csi.storage.gke.io", "kubernetes.io/gce-pd"]).up_to(64),
    disk(&["dobs.csi.digitalocean.com"]).up_to(16),
    disk(&["disk.csi.azure.com", "kubernetes.io/azure-disk", "rbd.csi.ceph.com", "csi.hetzner.cloud"]),
    driver(&[TRIDENT, "cinder.csi.openstack.org", "csi.vsphere.vmware.com"], Attachment::Attached),
    driver(&["driver.longhorn.io"], Attachment::Attached),
    driver(&["filestore.csi.storage.gke.io"], Attachment::Unattached).up_to(100),
    driver(&["efs.csi.aws.com", "file.csi.azure.com", "kubernetes.io/azure-file"], Attachment::Unattached),
    // Rook has always asked for attachment, as does Ceph's operator. Ceph's own manifests did not from 3.7 to 3.12.
    driver(&["cephfs.csi.ceph.com"], Attachment::Attached),
    driver(&["nfs.csi.k8s.io", "smb.csi.k8s.io"], Attachment::Unattached),
    driver(&["rancher.io/local-path", "k8s.io/minikube-hostpath", "openebs.io/local"], Attachment::NodeLocal),
    Driver { block_only: true, ..driver(&["topolvm.io"], Attachment::NodeLocal) },
];

/// Rook puts its namespace before a driver's name, as in `rook-ceph.rbd.csi.ceph.com`.
pub(crate) fn find(provisioner: &str) -> Option<&'static Driver> {
    let is_named =
        |name: &&str| provisioner.strip_suffix(name).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
    DRIVERS.iter().find(|driver| driver.names.iter().any(is_named))
}

/// Whether the name of a driver or a class is that of a network file system, or of a folder on a node.
pub(crate) fn sounds_unattached(name: &str) -> bool {
    const WORDS: [&str; 7] = ["nfs", "smb", "cifs", "efs", "azurefile", "hostpath", "localpv"];
    name.split(|c: char| !c.is_ascii_alphabetic()).any(|word| WORDS.contains(&word))
        || ["local-path", "local-storage", NO_PROVISIONER].iter().any(|phrase| name.contains(phrase))
}

/// No driver is known to refuse a size up to this one.
pub(crate) fn smallest_max_size() -> Option<Quantity> {
    DRIVERS.iter().filter_map(|driver| driver.max_size).min()
}

/// Whether a StorageClass is known to make only block devices.
pub(crate) fn makes_block_devices(class: &Json) -> bool {
    match class["provisioner"].text() {
        Some(TRIDENT) => class.at("parameters.backendType").text().is_some_and(|backend| backend.contains("-san")),
        provisioner => provisioner.and_then(find).is_some_and(|driver| driver.block_only),
    }
}
