use super::prelude::*;
use crate::model::process::is_within;

pub(super) static ENGINE: Engine = Engine {
    id: "immich",
    title: "Immich",
    names: &["immich-server"],
    programs: &["start.sh"],
    layouts: &[
        Layout {
            versions: since("1.137"),
            derived: |process| {
                let has_old_mount = process.mounts().any(|(path, _)| is_within(path, UPLOAD));
                has_old_mount.then(|| Value::plain(UPLOAD, process.container.field().key("image")))
            },
            directory: "/data",
            ..OFFICIAL
        },
        Layout { versions: before("1.137"), directory: UPLOAD, ..OFFICIAL },
    ],
    compatibility: Some(Compatibility {
        newest: v("3"),
        up: Up::Stops(&[stop("1.132").before("1.137")]),
        down: Down::UntilFinalised,
        too_old: "Invalid upgrade path",
        transfer: "Restore the database from a backup of that version.",
        ..Compatibility::DEFAULTS
    }),
    sources: "`storage.service.ts` and the first Kysely migration in immich-app/immich; Immich's page Errors.",
    ..Engine::DEFAULTS
};

const UPLOAD: &str = "/usr/src/app/upload";

/// The directory is that of the photos. The database is in PostgreSQL.
const OFFICIAL: Layout = Layout {
    images: &["immich-app/immich-server"],
    variables: &["IMMICH_MEDIA_LOCATION"],
    working_directory: "/usr/src/app",
    user: Some(0),
    ..Layout::DEFAULTS
};
