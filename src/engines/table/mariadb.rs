use super::prelude::*;

pub(super) static ENGINE: Engine = Engine {
    id: "mariadb",
    title: "MariaDB",
    names: &["mariadb", "mariadb-galera"],
    programs: &["mariadbd", "mysqld"],
    layouts: &[
        Layout { images: &["library/mariadb"], variant: "-ubi", takes_ownership: false, ..super::mysql::OFFICIAL },
        Layout { images: &["library/mariadb"], ..super::mysql::OFFICIAL },
        Layout {
            images: &["bitnami/mariadb", "bitnami/mariadb-galera"],
            directory: "/bitnami/mariadb/data",
            // Its script passes --datadir, which beats any file.
            overrides: &["MARIADB_EXTRA_FLAGS"],
            ..Layout::BITNAMI
        },
    ],
    compatibility: Some(Compatibility {
        oldest: v("5"),
        newest: v("12"),
        also_opens: &["mysql"],
        incompatibilities: &[
            Incompatibility {
                writer: Some("mysql"),
                written_by: since("8"),
                symptom: "MySQL-8.0 tablespace in ./ibdata1",
                ..Incompatibility::UP
            },
            Incompatibility { symptom: NEWER_LOG, ..Incompatibility::format("10.5") },
            Incompatibility { symptom: NEWER_LOG, ..Incompatibility::format("10.8") },
        ],
        preparation: "Stop the server cleanly, as no other series recovers from a crash, and run mariadb-upgrade \
            afterwards. The official image does that under MARIADB_AUTO_UPGRADE=1, and Bitnami's always.",
        transfer: "Dump the data with mysqldump or mariadb-dump and restore it into a second workload with its own PVC.",
        ..Compatibility::DEFAULTS
    }),
    first_start: &[
        FirstStart::new("root password", "MARIADB_ROOT_PASSWORD MYSQL_ROOT_PASSWORD MARIADB_ROOT_PASSWORD_HASH"),
        FirstStart::new("password", "MARIADB_PASSWORD MYSQL_PASSWORD MARIADB_PASSWORD_HASH"),
        FirstStart::new("user", "MARIADB_USER MYSQL_USER"),
        FirstStart::new("database", "MARIADB_DATABASE MYSQL_DATABASE"),
        FirstStart::new("root host", "MARIADB_ROOT_HOST MYSQL_ROOT_HOST").or("%"),
    ],
    sources: "MariaDB's pages Upgrading and Downgrading Between Major Versions; `log0recv.cc` in MariaDB/server; the \
        entrypoints in MariaDB/mariadb-docker and bitnami/containers.",
    ..Engine::DEFAULTS
};

const NEWER_LOG: &str = "Unsupported redo log format";
