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
        Layout {
            versions: before("2"),
            variables: &["INFLUXDB_DATA_DIR"],
            directory: "/var/lib/influxdb/data",
            configuration: &["/etc/influxdb"],
            volume: Some("/var/lib/influxdb"),
            ..OFFICIAL
        },
        Layout {
            versions: since("3"),
            flags: &["--data-dir"],
            variables: &["INFLUXDB3_DB_DIR", "INFLUXDB3_DATA_DIR"],
            user: Some(1500),
            ..OFFICIAL
        },
    ],
    compatibility: Some(Compatibility {
        series: |_| 1,
        newest: v("3"),
        down: Down::Patches,
        incompatibilities: &[
            Incompatibility {
                written_by: before("2"),
                opened_by: span("2", "3"),
                applies: |_, new| Certainty::from(!new.holds("DOCKER_INFLUXDB_INIT_MODE", &["upgrade"])),
                condition: "without `DOCKER_INFLUXDB_INIT_MODE=upgrade`",
                transfer: "Back up the data and convert it with influxd upgrade. The official image does that under \
                     DOCKER_INFLUXDB_INIT_MODE=upgrade, with PVCs on both /var/lib/influxdb and /var/lib/influxdb2.",
                ..Incompatibility::UP
            },
            Incompatibility { written_by: before("3"), opened_by: since("3"), ..Incompatibility::UP },
        ],
        transfer: "Start the new version on a new PVC, export the data as line protocol, and write it there.",
        ..Compatibility::DEFAULTS
    }),
    first_start: &[
        FirstStart::new("password", "DOCKER_INFLUXDB_INIT_PASSWORD"),
        FirstStart::new("user", "DOCKER_INFLUXDB_INIT_USERNAME"),
        FirstStart::new("admin token", "DOCKER_INFLUXDB_INIT_ADMIN_TOKEN"),
        FirstStart::new("organization", "DOCKER_INFLUXDB_INIT_ORG"),
        FirstStart::new("bucket", "DOCKER_INFLUXDB_INIT_BUCKET"),
    ],
    sources: "The Dockerfiles, default configurations and entrypoints in influxdata/influxdata-docker.",
    ..Engine::DEFAULTS
};

const OFFICIAL: Layout = Layout { images: &["library/influxdb"], ..Layout::DEFAULTS };
