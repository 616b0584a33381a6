//! Who a container's process is, and what it may do.

use std::collections::BTreeSet;

/// What containerd grants unless it is told otherwise.
const DEFAULT_CAPABILITIES: &str = "AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE NET_RAW \
                                    SETFCAP SETGID SETPCAP SETUID SYS_CHROOT";

/// A security context with nothing left to the image.
pub struct Security {
    pub user: u32,
    pub group: u32,
    pub supplemental_groups: BTreeSet<u32>,
    /// As Kubernetes names them, such as `CHOWN`. As on a node, only root has the use of them.
    pub capabilities: BTreeSet<String>,
    pub read_only_root: bool,
}

impl Security {
    /// With the runtime's defaults for the rest.
    pub fn new(user: u32, group: u32) -> Self {
        let capabilities = DEFAULT_CAPABILITIES.split(' ').map(String::from).collect();
        Self { user, group, supplemental_groups: BTreeSet::new(), capabilities, read_only_root: false }
    }

    pub(super) fn setpriv_flags(&self) -> [String; 5] {
        let groups: Vec<_> = self.supplemental_groups.iter().chain([&self.group]).map(u32::to_string).collect();
        let kept: Vec<_> = self.capabilities.iter().map(|name| format!(",+{}", name.to_lowercase())).collect();
        [
            format!("--reuid={}", self.user),
            format!("--regid={}", self.group),
            format!("--groups={}", groups.join(",")),
            format!("--bounding-set=-all{}", kept.concat()),
            "--inh-caps=-all".to_owned(),
        ]
    }
}
