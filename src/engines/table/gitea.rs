use super::prelude::*;

pub(super) static ENGINE: Engine = Engine {
    id: "gitea",
    title: "Gitea",
    names: &["gitea"],
    layouts: &[
        Layout { images: IMAGES, ..ROOTLESS },
        Layout { images: IMAGES, ..AS_ROOT },
        Layout { images: &["bitnami/gitea"], directory: "/bitnami/gitea", ..Layout::BITNAMI },
    ],
    compatibility: Some(Compatibility {
        newest: v("1.27"),
        down: Down::Patches,
        too_new: "you can not use the newer database for this old Gitea release",
        transfer: TRANSFER,
        ..Compatibility::DEFAULTS
    }),
    sources: "Both Dockerfiles, `docker/root/` and `models/migrations/migrations.go` in go-gitea/gitea; bitnami/containers.",
    ..Engine::DEFAULTS
};

/// Gitea's own registry has the image at its root.
const IMAGES: &[&str] = &["gitea/gitea", "library/gitea"];

pub(super) const TRANSFER: &str = "Restore the repositories and the database from a backup of that version.";

/// The repositories are in the directory even where the database is in another server.
const ANY: Layout = Layout {
    overrides: &["GITEA_APP_INI", "GITEA_CUSTOM", "GITEA__repository__ROOT", "FORGEJO__repository__ROOT"],
    user: Some(1000),
    ..Layout::DEFAULTS
};

pub(super) const ROOTLESS: Layout = Layout {
    variant: "rootless",
    variables: &["GITEA_WORK_DIR"],
    directory: "/var/lib/gitea",
    configuration: &["/etc/gitea", "/var/lib/gitea/custom/conf"],
    volume: Some("/var/lib/gitea"),
    ..ANY
};

pub(super) const AS_ROOT: Layout = Layout {
    directory: "/data",
    configuration: &["/data/gitea/conf"],
    volume: Some("/data"),
    takes_ownership: true,
    user_variable: Some("USER_UID"),
    ..ANY
};
