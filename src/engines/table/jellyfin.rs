use super::prelude::*;

pub(super) static ENGINE: Engine = Engine {
    id: "jellyfin",
    title: "Jellyfin",
    names: &["jellyfin"],
    programs: &["jellyfin"],
    layouts: &[
        Layout {
            images: &["jellyfin/jellyfin"],
            flags: &["--datadir", "-d"],
            variables: &["JELLYFIN_DATA_DIR"],
            directory: "/config",
            volume: Some("/config"),
            user: Some(0),
            ..Layout::DEFAULTS
        },
        Layout {
            images: &["linuxserver/jellyfin"],
            directory: "/config/data",
            volume: Some("/config"),
            ..Layout::LINUXSERVER
        },
    ],
    compatibility: Some(Compatibility {
        read: version_among,
        // 12 came after 10.11.
        series: |version| if version.major() == 10 { 2 } else { 1 },
        oldest: v("10"),
        newest: v("12"),
        up: Up::Stops(&[stop("10.9").before("10.11"), stop("10.10.7").advised()]),
        // It moves the library to another database.
        incompatibilities: &[Incompatibility::format("10.11")],
        too_old: "Your database does not meet the required standard",
        transfer: "Restore the data directory from a backup of that version.",
        ..Compatibility::DEFAULTS
    }),
    sources: "`MigrateLibraryDb.cs` and its compatibility check in jellyfin/jellyfin; the Dockerfiles in \
        jellyfin/jellyfin-packaging and linuxserver/docker-jellyfin.",
    ..Engine::DEFAULTS
};
