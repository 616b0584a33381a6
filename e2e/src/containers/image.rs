//! Stand-ins for images, put together from what `scripts/container-images` unpacks.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, chown, symlink};
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::repository;

const PATH: &str = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";
const MAJORS: [u32; 4] = [13, 16, 17, 18];
const POSTGRES: u32 = 999;
const BITNAMI: u32 = 1001;

/// The files, user and environment of an image.
#[derive(Clone, Copy)]
pub enum Image {
    Rsync,
    Official(Release),
    Bitnami(Release),
}

/// A build of PostgreSQL.
#[derive(Clone, Copy)]
pub struct Release {
    pub major: u32,
    is_lean: bool,
}

/// A path in what is unpacked.
pub(super) fn unpacked(path: &str) -> PathBuf {
    repository().join(".tools/images").join(path)
}

impl Image {
    /// The stand-in for an image, if there is one.
    pub fn named(reference: &str) -> Option<Self> {
        let mut segments = reference.split('@').next()?.rsplit('/');
        let last = segments.next()?;
        let (name, tag) = last.split_once(':').unwrap_or((last, "latest"));
        let major = tag.split(['.', '-']).next()?.parse().ok().filter(|major| MAJORS.contains(major));
        let release = major.map(|major| Release { major, is_lean: tag.ends_with("-lean") });
        match (segments.next(), name) {
            _ if tag.ends_with("-missing") => None,
            _ if reference.contains("rsync") => Some(Self::Rsync),
            (Some("bitnami" | "bitnamilegacy"), "postgresql") => release.map(Self::Bitnami),
            (_, "postgres") => release.map(Self::Official),
            _ => None,
        }
    }

    /// Its `USER`.
    pub fn user(self) -> u32 {
        if matches!(self, Self::Bitnami(_)) { BITNAMI } else { 0 }
    }

    /// The group that its `/etc/passwd` gives a user.
    pub fn group_of(self, user: u32) -> u32 {
        if matches!(self, Self::Official(_)) && user == POSTGRES { POSTGRES } else { 0 }
    }

    /// Its `ENV`.
    pub fn environment(self) -> BTreeMap<String, String> {
        let variables = match self {
            Self::Rsync => vec![("PATH", PATH.to_owned())],
            Self::Official(Release { major, .. }) => {
                let directory = if major < 18 { "data".to_owned() } else { format!("{major}/docker") };
                vec![
                    ("PATH", format!("{PATH}:/usr/lib/postgresql/{major}/bin")),
                    ("LANG", "en_US.utf8".to_owned()),
                    ("PG_MAJOR", major.to_string()),
                    ("PGDATA", format!("/var/lib/postgresql/{directory}")),
                ]
            }
            Self::Bitnami(_) => vec![
                ("PATH", format!("/opt/bitnami/postgresql/bin:{PATH}")),
                ("HOME", "/".to_owned()),
                ("LANG", "en_US.UTF-8".to_owned()),
                ("BITNAMI_APP_NAME", "postgresql".to_owned()),
                // In place of pgaudit, which conda-forge's build lacks.
                ("POSTGRESQL_SHARED_PRELOAD_LIBRARIES", "plpgsql".to_owned()),
                ("NSS_WRAPPER_LIB", "/opt/bitnami/common/lib/libnss_wrapper.so".to_owned()),
            ],
        };
        variables.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
    }

    /// The folders that containers share, each with the path at which it is mounted read-only.
    pub(super) fn layers(self) -> Result<Vec<(PathBuf, PathBuf)>> {
        let (release, prefix) = match self {
            Self::Rsync => {
                let layers = [("busybox/bin", "bin"), ("debian/usr/lib", "lib"), ("debian/usr/lib64", "lib64")];
                return Ok(layers.map(|(folder, name)| (unpacked(folder), Path::new("/usr").join(name))).into());
            }
            Self::Official(release) => (release, format!("/usr/lib/postgresql/{}", release.major)),
            Self::Bitnami(release) => (release, "/opt/bitnami/postgresql".to_owned()),
        };
        let name = format!("postgresql-{}", release.major);
        let files = unpacked(&format!("{name}{}", if release.is_lean { "-lean" } else { "" }));
        // Conda writes the path at which it installs PostgreSQL into the programs.
        let installed = repository().join(".tools").join(name).canonicalize()?;
        let mut layers = vec![(unpacked("debian/usr"), "/usr".into()), (files.clone(), installed)];
        layers.extend(["bin", "lib", "share"].map(|folder| (files.join(folder), Path::new(&prefix).join(folder))));
        Ok(layers)
    }

    /// Makes the part of the root file system that a container has to itself.
    pub(super) fn make_root(self, root: &Path) -> Result<()> {
        let folder = |path: &str, owner: u32, mode: u32| -> Result<()> {
            fs::create_dir_all(root.join(path))?;
            chown(root.join(path), Some(owner), Some(self.group_of(owner)))?;
            Ok(fs::set_permissions(root.join(path), Permissions::from_mode(mode))?)
        };
        for (path, mode) in [("", 0o755), ("etc", 0o755), ("tmp", 0o1777)] {
            folder(path, 0, mode)?;
        }
        for name in ["bin", "sbin", "lib", "lib64"] {
            symlink(format!("usr/{name}"), root.join(name))?;
        }
        let (mut users, mut groups) = ("root:x:0:0::/root:/bin/sh\n".to_owned(), "root:x:0:\n".to_owned());
        match self {
            Self::Rsync => {}
            Self::Official(_) => {
                users += &format!("postgres:x:{POSTGRES}:{POSTGRES}::/var/lib/postgresql:/bin/bash\n");
                groups += &format!("postgres:x:{POSTGRES}:\n");
                folder("docker-entrypoint-initdb.d", 0, 0o755)?;
                folder("var/lib/postgresql", POSTGRES, 0o1777)?;
                folder("var/run/postgresql", POSTGRES, 0o3777)?;
            }
            Self::Bitnami(_) => {
                for name in ["conf", "conf/conf.d", "conf.default", "logs", "tmp"] {
                    folder(&format!("opt/bitnami/postgresql/{name}"), 0, 0o775)?;
                }
                folder("docker-entrypoint-initdb.d", 0, 0o775)?;
                folder("bitnami/postgresql", 0, 0o775)?;
                folder("opt/bitnami/common", 0, 0o755)?;
                symlink(format!("/usr/lib/{}-linux-gnu", std::env::consts::ARCH), root.join("opt/bitnami/common/lib"))?;
            }
        }
        fs::write(root.join("etc/passwd"), users)?;
        fs::write(root.join("etc/group"), groups)?;
        Ok(fs::write(root.join("etc/hosts"), "127.0.0.1 localhost\n")?)
    }
}
