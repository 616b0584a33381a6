use super::prelude::*;
use crate::model::Image;

pub(super) static ENGINE: Engine = Engine {
    id: "postgresql",
    title: "PostgreSQL",
    names: &["postgres", "postgresql", "postgis", "pgvector", "timescaledb"],
    programs: &["postgres"],
    layouts: &[
        Layout { images: &["timescale/timescaledb"], variant: "-bitnami", ..BITNAMI },
        Layout { images: DERIVED, ..FROM_18 },
        Layout { images: DERIVED, ..UNTIL_17 },
        Layout { images: &["timescale/timescaledb"], user: Some(70), ..FROM_18 },
        Layout { images: &["timescale/timescaledb"], user: Some(70), ..UNTIL_17 },
        Layout { images: &["pgautoupgrade/pgautoupgrade"], upgrades_itself: true, ..FROM_18 },
        Layout { images: &["pgautoupgrade/pgautoupgrade"], upgrades_itself: true, ..UNTIL_17 },
        Layout { images: &["bitnami/postgresql", "bitnami/postgresql-repmgr"], ..BITNAMI },
        Layout {
            images: &["timescale/timescaledb-ha"],
            directory: "/home/postgres/pgdata/data",
            user: Some(1000),
            ..ANY
        },
        Layout {
            images: &["cloudnative-pg/postgresql", "tensorchord/cloudnative-vectorchord"],
            directory: "/var/lib/postgresql/data/pgdata",
            user: Some(26),
            ..ANY
        },
    ],
    compatibility: Some(Compatibility {
        read: version_in,
        series: |version| if version.major() < 10 { 2 } else { 1 },
        oldest: v("8"),
        newest: v("18"),
        up: Up::Never,
        down: Down::Patches,
        // An older server may stop sooner, at a setting in postgresql.conf that it does not know.
        too_old: "database files are incompatible with server",
        transfer: "Dump the data with pg_dumpall and restore it into a new PVC. Or back it up, stop the server and run \
             pg_upgrade, which only goes up and needs checksums on both sides or on neither; 18 turns them on.",
        caution,
        ..Compatibility::DEFAULTS
    }),
    first_start: &[
        FirstStart::new("password", "POSTGRESQL_PASSWORD POSTGRES_PASSWORD"),
        FirstStart::new("password of postgres", "POSTGRESQL_POSTGRES_PASSWORD POSTGRES_POSTGRES_PASSWORD"),
        FirstStart::new("user", "POSTGRESQL_USERNAME POSTGRES_USERNAME POSTGRESQL_USER POSTGRES_USER").or("postgres"),
        FirstStart::new("database", "POSTGRESQL_DATABASE POSTGRES_DATABASE POSTGRES_DB").or("postgres"),
        FirstStart::new("options for initdb", "POSTGRES_INITDB_ARGS"),
        FirstStart::new("authentication method", "POSTGRES_HOST_AUTH_METHOD"),
    ],
    sources: "Each image's Dockerfile and entrypoint: docker-library/postgres, bitnami/containers, postgis/docker-postgis, \
        timescale/timescaledb-docker, pgvector/pgvector, immich-app/base-images, cloudnative-pg/postgres-containers and \
        pgautoupgrade/docker-pgautoupgrade. Collation: docker-library/postgres, issues 582 and 1356.",
    ..Engine::DEFAULTS
};

const DERIVED: &[&str] = &[
    "library/postgres",
    "postgis/postgis",
    "pgvector/pgvector",
    "tensorchord/pgvecto-rs",
    "tensorchord/vchord-postgres",
    "tensorchord/vchord-suite",
    "immich-app/postgres",
];

const ANY: Layout = Layout {
    flags: &["-D", "data_directory", "--data_directory"],
    variables: &["PGDATA"],
    configuration: &["/etc/postgresql"],
    needs_ownership: true,
    ..Layout::DEFAULTS
};

const UNTIL_17: Layout = Layout {
    versions: before("18"),
    directory: "/var/lib/postgresql/data",
    volume: Some("/var/lib/postgresql/data"),
    user: Some(999),
    alpine_user: Some(70),
    takes_ownership: true,
    ..ANY
};

const FROM_18: Layout = Layout {
    versions: since("18"),
    directory: "/var/lib/postgresql/{major}/docker",
    volume: Some("/var/lib/postgresql"),
    misplaced: "in 18+, these Docker images are configured to store database data in a format which is compatible",
    ..UNTIL_17
};

const BITNAMI: Layout = Layout {
    variables: &["POSTGRESQL_DATA_DIR", "POSTGRES_DATA_DIR", "PGDATA"],
    derived: |process| {
        let data = Value::plain("data", process.container.field().key("image"));
        Some(below(process, "POSTGRESQL_VOLUME_DIR", "/bitnami/postgresql", data))
    },
    directory: "/bitnami/postgresql/data",
    settings: Some("/bitnami/postgresql/conf"),
    needs_ownership: true,
    ..Layout::BITNAMI
};

/// Where a tag has `pg16`, its other numbers are an extension's.
fn version_in(tag: &str) -> Option<Version> {
    tag.split('-').find_map(|part| Version::leading(part.strip_prefix("pg")?)).or_else(|| Version::leading(tag))
}

fn caution((old, from): (&Layout, &str), (new, to): (&Layout, &str)) -> Option<Caution> {
    let [was_bitnami, is_bitnami] = [old, new].map(|layout| layout.directory == BITNAMI.directory);
    if was_bitnami && !is_bitnami {
        return Some(Caution {
            effect: "needs the postgresql.conf and pg_hba.conf that Bitnami's image keeps out of the data directory",
            advice: "Back up the data, and copy both files into its directory first. If the images differ in their C \
                library, run REINDEX DATABASE in each database afterwards.",
        });
    }
    let release = |tag| Image { repository: "", tag }.debian_release();
    let changes_release = release(from).zip(release(to)).is_some_and(|(from, to)| from != to);
    let is_alpine = |layout: &Layout, tag: &str| tag.contains("alpine") || layout.user == Some(70);
    (changes_release || is_alpine(old, from) != is_alpine(new, to)).then_some(Caution {
        effect: "has another C library, which may sort text differently and so leave indexes wrong",
        advice: "Keep the image's variant. Or run REINDEX DATABASE in each database before it takes writes again.",
    })
}
