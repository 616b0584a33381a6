use super::prelude::*;

pub(super) static ENGINE: Engine = Engine {
    id: "influxdb",
    title: "InfluxDB",
    names: &["influxdb"],
    programs: &["influxd", "influxdb3", "run"],
    layouts: &[
        Layout {
            versions: span("2", "3"),
            flags: &["--engine-path"],
            variables: &["INFLUXD_ENGINE_PATH"],
            directory: "/var/lib/influxdb2/engine",
            configuration: &["/etc/influxdb2"],
            volume: Some("/var/lib/influxdb2"),
            user: Some(1000),
            takes_ownership: true,
            ..OFFICIAL
        },
        Layout { versions: span("1.11", "2"), user: Some(1500), ..FIRST },
        Layout { versions: before("1.11"), user: Some(0), ..FIRST },
        Layout {
            versions: since("3"),
            flags: &["--data-dir"],
            variables: &["INFLUXDB3_DB_DIR", "INFLUXDB3_DATA_DIR"],
            user: Some(1500),
            ..OFFICIAL
        },
        Layout {
            images: &["bitnami/influxdb"],
            versions: before("3"),
            directory: "/bitnami/influxdb",
            ..Layout::BITNAMI
        },
        Layout { images: &["bitnami/influxdb"], versions: since("3"), ..Layout::BITNAMI },
    ],
    compatibility: Some(Compatibility {
        series: |_| 1,
        newest: v("3"),
        down: Down::Patches,
        incompatibilities: &[
            Incompatibility {
                written_by: before("2"),
                opened_by: span("2", "3"),
                applies: |_, new| lacks(new, &["DOCKER_INFLUXDB_INIT_MODE", "INFLUXDB_INIT_MODE"], "upgrade"),
                unless: "DOCKER_INFLUXDB_INIT_MODE, or Bitnami's INFLUXDB_INIT_MODE, is upgrade",
                transfer: "Back up the data and convert it with influxd upgrade. The official image does that under \
                     DOCKER_INFLUXDB_INIT_MODE=upgrade, with PVCs on both /var/lib/influxdb and /var/lib/influxdb2.",
                ..Incompatibility::UP
            },
            Incompatibility { written_by: before("3"), opened_by: since("3"), ..Incompatibility::UP },
        ],
        transfer: "Start the new version as a second workload with its own PVC, export the data as line protocol, and write it there.",
        ..Compatibility::DEFAULTS
    }),
    first_start: &[
        FirstStart::new(
            "password",
            "DOCKER_INFLUXDB_INIT_PASSWORD INFLUXDB_ADMIN_PASSWORD INFLUXDB_ADMIN_USER_PASSWORD",
        ),
        FirstStart::new("user", "DOCKER_INFLUXDB_INIT_USERNAME INFLUXDB_ADMIN_USER").or("admin"),
        FirstStart::new("admin token", "DOCKER_INFLUXDB_INIT_ADMIN_TOKEN INFLUXDB_ADMIN_USER_TOKEN"),
        FirstStart::new("organization", "DOCKER_INFLUXDB_INIT_ORG"),
        FirstStart::new("bucket", "DOCKER_INFLUXDB_INIT_BUCKET"),
        FirstStart::new("database", "INFLUXDB_DB"),
    ],
    sources: "The Dockerfiles, default configurations and entrypoints in influxdata/influxdata-docker; bitnami/containers.",
    ..Engine::DEFAULTS
};

const OFFICIAL: Layout = Layout { images: &["library/influxdb"], ..Layout::DEFAULTS };

const FIRST: Layout = Layout {
    variables: &["INFLUXDB_DATA_DIR"],
    directory: "/var/lib/influxdb/data",
    configuration: &["/etc/influxdb"],
    volume: Some("/var/lib/influxdb"),
    ..OFFICIAL
};
