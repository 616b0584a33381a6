use super::{gitea, prelude::*};

pub(super) static ENGINE: Engine = Engine {
    id: "forgejo",
    title: "Forgejo",
    names: &["forgejo"],
    layouts: &[
        Layout { images: IMAGES, variables: &["FORGEJO_WORK_DIR", "GITEA_WORK_DIR"], ..gitea::ROOTLESS },
        Layout { images: IMAGES, ..gitea::AS_ROOT },
    ],
    compatibility: Some(Compatibility {
        // 7 came after 1.21.
        series: |version| if version.major() == 1 { 2 } else { 1 },
        newest: v("16"),
        also_opens: &["gitea"],
        incompatibilities: &[
            Incompatibility::format("8"),
            Incompatibility::format("9"),
            Incompatibility::format("10"),
            Incompatibility::format("11"),
            Incompatibility {
                writer: Some("gitea"),
                written_by: since("1.23"),
                transfer: "Start Forgejo as a second workload with its own PVC, and have it migrate each repository.",
                ..Incompatibility::UP
            },
        ],
        too_old: NEWER_DATABASE,
        too_new: NEWER_DATABASE,
        transfer: gitea::TRANSFER,
        ..Compatibility::DEFAULTS
    }),
    sources: "Both Dockerfiles, `models/migrations/` and `models/forgejo_migrations/` in Forgejo's source, up to 11. It \
        shares Gitea's migrations only into 1.23.",
    ..Engine::DEFAULTS
};

const IMAGES: &[&str] = &["forgejo/forgejo"];
const NEWER_DATABASE: &str = "use the newer database for this old Forgejo release";
