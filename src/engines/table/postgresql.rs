use super::prelude::*;
use crate::{engines::compatibility::ListedImage, model::Image};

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
        Layout { versions: span("18", "19"), adopts: Some("/var/lib/postgresql"), ..auto_upgrade(FROM_18) },
        Layout { versions: since("19"), ..auto_upgrade(FROM_18) },
        auto_upgrade(UNTIL_17),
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
        transfer: "Dump the data with pg_dumpall and restore it into a second workload with its own PVC.",
        caution,
        ..Compatibility::DEFAULTS
    }),
    first_start: &[
        FirstStart::new("password", "POSTGRESQL_PASSWORD POSTGRES_PASSWORD"),
        FirstStart::new("password of postgres", "POSTGRESQL_POSTGRES_PASSWORD POSTGRES_POSTGRES_PASSWORD"),
        FirstStart::new("user", "POSTGRESQL_USERNAME POSTGRES_USERNAME POSTGRESQL_USER POSTGRES_USER").or("postgres"),
        FirstStart::new("database", "POSTGRESQL_DATABASE POSTGRES_DATABASE POSTGRES_DB").or("postgres"),
        FirstStart::new("options for initdb", "POSTGRESQL_INITDB_ARGS POSTGRES_INITDB_ARGS"),
        FirstStart::new("authentication method", "POSTGRES_HOST_AUTH_METHOD"),
    ],
    sources: "Each image's Dockerfile and entrypoint: docker-library/postgres, bitnami/containers, postgis/docker-postgis, \
        timescale/timescaledb-docker, pgvector/pgvector, immich-app/base-images, cloudnative-pg/postgres-containers and \
        pgautoupgrade/docker-pgautoupgrade. Collation: docker-library/postgres, issues 582 and 1356. The Debian release \
        behind each tag: the history of `library/postgres` in docker-library/official-images.",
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

/// pgautoupgrade also takes the place of Bitnami's image.
const fn auto_upgrade(layout: Layout) -> Layout {
    Layout {
        images: &["pgautoupgrade/pgautoupgrade"],
        variables: &["POSTGRESQL_DATA_DIR", "PGDATA"],
        derived: |process| {
            let is_mounted = process.mount_at("/bitnami/postgresql").is_some();
            if is_mounted || process.sets(&["POSTGRESQL_VOLUME_DIR"]) { (BITNAMI.derived)(process) } else { None }
        },
        upgrades_itself: true,
        ..layout
    }
}

fn caution(old: ListedImage, new: ListedImage) -> Option<Caution> {
    let [was_bitnami, is_bitnami] = [old, new].map(|image| image.layout.directory == BITNAMI.directory);
    if was_bitnami && !is_bitnami && !new.layout.upgrades_itself {
        return Some(Caution {
            effect: "needs the postgresql.conf and pg_hba.conf that Bitnami's image keeps out of the data directory",
            advice: "Back up the data, and copy both files into its directory first. If the images differ in their C \
                library, run REINDEX DATABASE in each database afterwards."
                .to_owned(),
        });
    }
    let is_alpine = |image: ListedImage| image.tag.contains("alpine") || image.layout.user == Some(70);
    if (old.name, old.tag) == (new.name, new.tag) || (is_alpine(old) && is_alpine(new)) {
        return None;
    }
    let keep = if is_alpine(old) != is_alpine(new) {
        "Keep the image's variant".to_owned()
    } else {
        // The data may date from the old tag's first build, and a pull gets the new tag's last.
        let (from, to) = (debian_release(old, Build::First)?, debian_release(new, Build::Last)?);
        if from == to {
            return None;
        }
        format!("Use a tag that is built on Debian {from}, as the old one was, and not on {to}")
    };
    Some(Caution {
        effect: "has another C library, which may sort text differently and so leave indexes wrong",
        advice: format!("{keep}. Or run REINDEX DATABASE in each database before it takes writes again."),
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Build {
    First,
    Last,
}

/// When the official tags without a suffix moved: the release that they left, and the versions that were current. Those
/// were built on both. A series that is older than the first of them stayed, and one that is newer began afterwards.
const MOVES: [(&str, &[Version]); 3] = [
    ("buster", &[v("12.8"), v("13.4")]),
    ("bullseye", &[v("12.15"), v("13.11"), v("14.8"), v("15.3")]),
    ("bookworm", &[v("13.21"), v("14.18"), v("15.13"), v("16.9"), v("17.5")]),
];

fn debian_release(image: ListedImage, build: Build) -> Option<&'static str> {
    if let Some(release) = (Image { repository: "", tag: image.tag }).debian_release() {
        return Some(release);
    }
    if image.name == "pgvector/pgvector" {
        return Some("bookworm");
    }
    let version = version_in(image.tag).filter(|_| image.name == "library/postgres")?;
    if version.major() < 12 {
        return Some("stretch");
    }
    if build == Build::First && !version.gives(2) {
        return None;
    }
    let has_moved = |current: &[Version]| match current.iter().find(|it| it.major() == version.major()) {
        Some(current) => current.precedes(version) || (build == Build::Last && current.overlaps(version)),
        None => current[0].precedes(version),
    };
    Some(MOVES.iter().find(|(_, current)| !has_moved(current)).map_or("trixie", |(release, _)| release))
}
