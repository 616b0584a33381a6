use super::prelude::*;

pub(super) static ENGINE: Engine = Engine {
    id: "mysql",
    title: "MySQL",
    names: &["mysql", "mysql-server"],
    programs: &["mysqld"],
    layouts: &[
        Layout { images: &["library/mysql"], ..OFFICIAL },
        Layout {
            images: &["bitnami/mysql"],
            directory: "/bitnami/mysql/data",
            // Its script passes --datadir, which beats any file.
            overrides: &["MYSQL_EXTRA_FLAGS"],
            ..Layout::BITNAMI
        },
    ],
    compatibility: Some(Compatibility {
        oldest: v("5"),
        newest: v("26.7"),
        up: Up::Stops(&[stop("5.6").advised(), stop("5.7"), stop("8.0"), stop("8.4"), stop("9.7")]),
        down: Down::Patches,
        incompatibilities: &[Incompatibility {
            written_by: span("8.0", "8.1"),
            opened_by: span("8.0", "8.0.35"),
            ..Incompatibility::DOWN
        }],
        too_old: "Invalid MySQL server upgrade",
        preparation: "Before each upgrade, run util.checkForServerUpgrade() in MySQL Shell and stop the server cleanly. 8.4 \
             exits on --default-authentication-plugin and turns native passwords off; 9 has none.",
        transfer: "Dump the data with mysqldump and restore it into a second workload with its own PVC.",
        ..Compatibility::DEFAULTS
    }),
    first_start: &[
        FirstStart::new("root password", "MYSQL_ROOT_PASSWORD"),
        FirstStart::new("password", "MYSQL_PASSWORD"),
        FirstStart::new("user", "MYSQL_USER"),
        FirstStart::new("database", "MYSQL_DATABASE"),
        FirstStart::new("root host", "MYSQL_ROOT_HOST").or("%"),
    ],
    sources: "MySQL's manual, Upgrade Paths and Downgrading; the entrypoints in docker-library/mysql and bitnami/containers.",
    ..Engine::DEFAULTS
};

pub(super) const OFFICIAL: Layout = Layout {
    flags: &["--datadir"],
    directory: "/var/lib/mysql",
    configuration: &["/etc/mysql", "/etc/my.cnf", "/etc/my.cnf.d"],
    volume: Some("/var/lib/mysql"),
    ..Layout::OFFICIAL
};
