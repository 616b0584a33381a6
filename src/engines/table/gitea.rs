use super::prelude::*;

pub(super) static ENGINE: Engine = Engine {
    id: "gitea",
    title: "Gitea",
    names: &["gitea"],
    layouts: &[
        Layout {
            variant: "rootless",
            variables: &["GITEA_WORK_DIR"],
            directory: "/var/lib/gitea",
            configuration: &["/etc/gitea"],
            volume: Some("/var/lib/gitea"),
            ..ANY
        },
        Layout { directory: "/data", volume: Some("/data"), takes_ownership: true, ..ANY },
    ],
    has_outside_database: |process| process.sets(&["GITEA__database__HOST", "DB_HOST"]),
    sources: "`Dockerfile` and `Dockerfile.rootless` in go-gitea/gitea.",
    ..Engine::DEFAULTS
};

/// Gitea's own registry has the image at its root.
const ANY: Layout = Layout { images: &["gitea/gitea", "library/gitea"], user: Some(1000), ..Layout::DEFAULTS };
