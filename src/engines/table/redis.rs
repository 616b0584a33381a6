use super::prelude::*;

pub(super) static ENGINE: Engine = Engine {
    id: "redis",
    title: "Redis",
    names: &["redis"],
    programs: &["redis-server"],
    layouts: &[
        Layout {
            images: &["library/redis"],
            flags: &["--dir"],
            // The server writes to its working directory.
            derived: working_directory,
            directory: "/data",
            configuration: &["/usr/local/etc/redis"],
            ..Layout::OFFICIAL
        },
        Layout {
            images: &["bitnami/redis", "bitnami/redis-cluster"],
            variables: &["REDIS_DATA_DIR"],
            directory: "/bitnami/redis/data",
            configuration: &["/opt/bitnami/redis/etc", "/opt/bitnami/redis/mounted-etc"],
            configured: &["/data"],
            ..Layout::BITNAMI
        },
    ],
    compatibility: Some(Compatibility {
        oldest: v("3"),
        newest: v("8.8"),
        down: Down::Starts,
        also_opens: &["valkey"],
        incompatibilities: &[
            Incompatibility::format("5.0"),
            Incompatibility::format("7.0"),
            Incompatibility::format("7.2"),
            Incompatibility::format("7.4"),
            Incompatibility::format("8.6"),
            Incompatibility::format("8.8"),
            Incompatibility {
                writer: Some("valkey"),
                written_by: since("9"),
                symptom: "Wrong signature trying to load DB",
                ..Incompatibility::DOWN
            },
            Incompatibility { writer: Some("valkey"), opened_by: before("7.2"), ..Incompatibility::DOWN },
        ],
        too_new: UNKNOWN_FORMAT,
        transfer: TRANSFER,
        ..Compatibility::DEFAULTS
    }),
    is_disposable: |_| true,
    sources: "`RDB_VERSION` in `src/rdb.h` of each release; the entrypoints in docker-library/redis and bitnami/containers; \
        bitnami/charts.",
    ..Engine::DEFAULTS
};

pub(super) const UNKNOWN_FORMAT: &str = "Can't handle RDB format version";
pub(super) const TRANSFER: &str = "Start the new version as a second workload with its own PVC, and copy the keys by their values: snapshots, replication and DUMP all use \
     the format that it lacks.";

pub(super) fn working_directory(process: &Process) -> Option<Value> {
    Some(Value::plain(process.container.at("workingDir").text()?, process.container.field().key("workingDir")))
}
