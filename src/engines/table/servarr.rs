//! Sonarr and its forks, which share their datastore.

use super::prelude::*;

pub(super) static SONARR: Engine = Engine {
    id: "sonarr",
    title: "Sonarr",
    names: &["sonarr"],
    layouts: &[
        Layout { images: &["home-operations/sonarr"], overrides: &["SONARR__POSTGRES__HOST"], ..HOME_OPERATIONS },
        Layout { images: &["linuxserver/sonarr"], overrides: &["SONARR__POSTGRES__HOST"], ..LINUXSERVER },
    ],
    compatibility: Some(Compatibility { newest: v("4"), ..VERSIONS }),
    has_outside_database: |process| process.sets(&["SONARR__POSTGRES__HOST", "SONARR__POSTGRES_HOST"]),
    sources: "`Datastore/Migration/` in Sonarr/Sonarr, which goes only up; home-operations/containers; linuxserver/docker-sonarr.",
    ..Engine::DEFAULTS
};

pub(super) static RADARR: Engine = Engine {
    id: "radarr",
    title: "Radarr",
    names: &["radarr"],
    layouts: &[
        Layout { images: &["home-operations/radarr"], overrides: &["RADARR__POSTGRES__HOST"], ..HOME_OPERATIONS },
        Layout { images: &["linuxserver/radarr"], overrides: &["RADARR__POSTGRES__HOST"], ..LINUXSERVER },
    ],
    compatibility: Some(Compatibility { newest: v("6"), ..VERSIONS }),
    has_outside_database: |process| process.sets(&["RADARR__POSTGRES__HOST", "RADARR__POSTGRES_HOST"]),
    sources: "`Datastore/Migration/` in Radarr/Radarr, which goes only up; home-operations/containers; linuxserver/docker-radarr.",
    ..Engine::DEFAULTS
};

pub(super) static PROWLARR: Engine = Engine {
    id: "prowlarr",
    title: "Prowlarr",
    names: &["prowlarr"],
    layouts: &[
        Layout { images: &["home-operations/prowlarr"], overrides: &["PROWLARR__POSTGRES__HOST"], ..HOME_OPERATIONS },
        Layout { images: &["linuxserver/prowlarr"], overrides: &["PROWLARR__POSTGRES__HOST"], ..LINUXSERVER },
    ],
    compatibility: Some(Compatibility { newest: v("2"), ..VERSIONS }),
    has_outside_database: |process| process.sets(&["PROWLARR__POSTGRES__HOST", "PROWLARR__POSTGRES_HOST"]),
    sources: "`Datastore/Migration/` in Prowlarr/Prowlarr, which goes only up; home-operations/containers; linuxserver/docker-prowlarr.",
    ..Engine::DEFAULTS
};

const HOME_OPERATIONS: Layout = Layout {
    flags: &["--data"],
    directory: "/config",
    configuration: &["/config/config.xml"],
    volume: Some("/config"),
    user: Some(65534),
    ..Layout::DEFAULTS
};

const LINUXSERVER: Layout = Layout {
    directory: "/config",
    configuration: &["/config/config.xml"],
    volume: Some("/config"),
    ..Layout::LINUXSERVER
};

const VERSIONS: Compatibility = Compatibility {
    read: version_among,
    series: |_| 1,
    oldest: v("0"),
    transfer: "Restore a backup that was made by that version.",
    ..Compatibility::DEFAULTS
};
