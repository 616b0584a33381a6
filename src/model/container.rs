use super::Json;

/// A container or an init container.
#[derive(Clone, Copy)]
pub(crate) struct Container<'a>(pub(super) &'a Json);

/// Where a container sees one of its pod's volumes.
#[derive(Clone, Copy)]
pub(crate) struct MountPoint<'a> {
    pub volume: &'a str,
    pub path: &'a str,
}

impl<'a> Container<'a> {
    /// The last part of the image's name, which a move to another registry or version leaves as it is.
    pub fn program(self) -> &'a str {
        let image = self.0["image"].text().unwrap_or_default();
        let last = image.rsplit('/').next().unwrap_or_default();
        last.split([':', '@']).next().unwrap_or_default()
    }

    /// Its file systems, then its block devices.
    pub fn mount_points(self) -> impl Iterator<Item = MountPoint<'a>> {
        let listed = move |list: &str, key: &'static str| {
            self.0[list].items().iter().filter_map(move |mount| {
                let path = mount[key].text().unwrap_or_default().trim_end_matches('/');
                Some(MountPoint { volume: mount["name"].text()?, path })
            })
        };
        listed("volumeMounts", "mountPath").chain(listed("volumeDevices", "devicePath"))
    }
}
