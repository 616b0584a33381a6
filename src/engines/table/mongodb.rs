use super::prelude::*;

pub(super) static ENGINE: Engine = Engine {
    id: "mongodb",
    title: "MongoDB",
    names: &["mongo", "mongodb", "mongodb-community-server", "percona-server-mongodb"],
    programs: &["mongod"],
    layouts: &[
        Layout {
            images: &["library/mongo"],
            flags: &["--dbpath"],
            // The entrypoint gives a config server a directory of its own.
            derived: |process| {
                process.container.words().any(|word| word == "--configsvr").then(|| process.argument("/data/configdb"))
            },
            directory: "/data/db",
            configuration: &["/etc/mongo", "/etc/mongod.conf"],
            volume: Some("/data/db"),
            needs_ownership: true,
            ..Layout::OFFICIAL
        },
        Layout {
            images: &["bitnami/mongodb", "bitnami/mongodb-sharded"],
            directory: "/bitnami/mongodb/data/db",
            configuration: &["/opt/bitnami/mongodb/conf", "/bitnami/mongodb/conf"],
            needs_ownership: true,
            ..Layout::BITNAMI
        },
    ],
    compatibility: Some(Compatibility {
        oldest: v("3"),
        newest: v("9.0"),
        up: Up::Stops(&[
            stop("3.4"),
            stop("3.6"),
            stop("4.0"),
            stop("4.2"),
            stop("4.4"),
            stop("5.0"),
            stop("6.0"),
            stop("7.0"),
            stop("8.0"),
        ]),
        down: Down::UntilFinalised,
        too_old: "UPGRADE PROBLEM: Found an invalid featureCompatibilityVersion document",
        preparation: "Before each upgrade, run db.adminCommand({setFeatureCompatibilityVersion: \"X.Y\"}) with the series that \
             is running, from 7.0 with confirm: true. After that, it cannot be rolled back to an earlier series.",
        transfer: "Dump the data with mongodump and restore it into a second workload with its own PVC.",
        ..Compatibility::DEFAULTS
    }),
    first_start: &[
        FirstStart::new("root password", "MONGO_INITDB_ROOT_PASSWORD MONGODB_ROOT_PASSWORD"),
        FirstStart::new("root user", "MONGO_INITDB_ROOT_USERNAME MONGODB_ROOT_USER").or("root"),
        FirstStart::new("password", "MONGODB_PASSWORD MONGODB_EXTRA_PASSWORDS"),
        FirstStart::new("user", "MONGODB_USERNAME MONGODB_EXTRA_USERNAMES"),
        FirstStart::new("database", "MONGO_INITDB_DATABASE MONGODB_DATABASE MONGODB_EXTRA_DATABASES"),
    ],
    // Routers and arbiters hold no data.
    is_disposable: |process| {
        process.container.image().name() == "mongodb-sharded" || process.holds("MONGODB_REPLICA_SET_MODE", &["arbiter"])
    },
    // A script or a configuration file may make it a member of a replica set too.
    keeps_hostnames: |process| {
        !process.container.at("command").is_empty()
            || process.sets(&["MONGODB_REPLICA_SET_MODE", "MONGODB_REPLICA_SET_NAME"])
            || ["--replSet", "--config", "-f"].iter().any(|flag| process.flag(flag).is_some())
    },
    sources: "MongoDB's release notes, each on upgrading and downgrading; the entrypoints in docker-library/mongo and \
        bitnami/containers.",
    ..Engine::DEFAULTS
};
