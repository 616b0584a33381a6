use super::prelude::*;

pub(super) static ENGINE: Engine = Engine {
    id: "gitlab",
    title: "GitLab",
    names: &["gitlab-ce", "gitlab-ee"],
    layouts: &[Layout {
        images: &["gitlab/gitlab-ce", "gitlab/gitlab-ee"],
        directory: "/var/opt/gitlab",
        configuration: &["/etc/gitlab"],
        volume: Some("/var/opt/gitlab"),
        ..Layout::DEFAULTS
    }],
    compatibility: Some(Compatibility {
        oldest: v("8"),
        newest: v("19.2"),
        up: Up::Stops(&[
            stop("13.12"),
            stop("14.0"),
            stop("14.3"),
            stop("14.9"),
            stop("14.10"),
            stop("15.0"),
            stop("15.4"),
            stop("15.11"),
            stop("16.3"),
            stop("16.7"),
            stop("16.11"),
            stop("17.1").advised(),
            stop("17.3"),
            stop("17.5"),
            stop("17.8"),
            stop("17.11"),
            stop("18.2"),
            stop("18.5"),
            stop("18.8"),
            stop("18.11"),
        ]),
        too_old: "It is required to upgrade to the latest",
        preparation: "At each version, use its last patch release, and let its background migrations finish before you go on.",
        transfer: "Restore a backup that was made by that very version.",
        ..Compatibility::DEFAULTS
    }),
    sources: "`config/upgrade_path.yml` in gitlabhq/gitlabhq; `docker/Dockerfile` and `upgrade-check` in omnibus-gitlab.",
    ..Engine::DEFAULTS
};
