use super::{prelude::*, redis};

pub(super) static ENGINE: Engine = Engine {
    id: "valkey",
    title: "Valkey",
    names: &["valkey"],
    programs: &["valkey-server", "redis-server"],
    layouts: &[
        Layout {
            images: &["valkey/valkey"],
            flags: &["--dir"],
            derived: redis::working_directory,
            directory: "/data",
            configuration: &["/usr/local/etc/valkey"],
            ..Layout::OFFICIAL
        },
        Layout {
            images: &["bitnami/valkey", "bitnami/valkey-cluster"],
            variables: &["VALKEY_DATA_DIR"],
            directory: "/bitnami/valkey/data",
            configuration: &["/opt/bitnami/valkey/etc", "/opt/bitnami/valkey/mounted-etc"],
            configured: &["/data"],
            ..Layout::BITNAMI
        },
    ],
    compatibility: Some(Compatibility {
        oldest: v("7"),
        newest: v("9.1"),
        down: Down::Starts,
        also_opens: &["redis"],
        incompatibilities: &[
            Incompatibility::format("9.0"),
            Incompatibility { writer: Some("redis"), written_by: since("7.4"), ..Incompatibility::UP },
        ],
        too_old: redis::UNKNOWN_FORMAT,
        transfer: redis::TRANSFER,
        ..Compatibility::DEFAULTS
    }),
    is_disposable: |_| true,
    sources: "`RDB_VERSION` in `src/rdb.h` of each release; the entrypoints in valkey-io/valkey-container and \
        bitnami/containers; bitnami/charts.",
    ..Engine::DEFAULTS
};
