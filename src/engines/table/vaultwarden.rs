use super::prelude::*;

pub(super) static ENGINE: Engine = Engine {
    id: "vaultwarden",
    title: "Vaultwarden",
    names: &["vaultwarden"],
    layouts: &[Layout {
        images: &["vaultwarden/server", "dani-garcia/vaultwarden", "bitwardenrs/server"],
        variables: &["DATA_FOLDER"],
        directory: "data",
        working_directory: "/",
        overrides: &["DATABASE_URL", "DATA_FOLDER_FILE", "ENV_FILE"],
        volume: Some("/data"),
        user: Some(0),
        ..Layout::DEFAULTS
    }],
    // The same variable may name a SQLite file.
    has_outside_database: |process| {
        let is_server = |url: &str| url.starts_with("postgres") || url.starts_with("mysql");
        let url = process.variable("DATABASE_URL");
        url.is_some_and(|url| url.visibility == Visibility::Unseen || is_server(&url.text))
            || process.sets(&["DATABASE_URL_FILE"])
    },
    sources: "`docker/Dockerfile.debian` and `src/config.rs` in dani-garcia/vaultwarden; guerzon/vaultwarden, issue 151.",
    ..Engine::DEFAULTS
};
