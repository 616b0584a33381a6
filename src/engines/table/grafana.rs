use super::prelude::*;

pub(super) static ENGINE: Engine = Engine {
    id: "grafana",
    title: "Grafana",
    names: &["grafana"],
    layouts: &[
        Layout {
            images: &["grafana/grafana", "grafana/grafana-oss", "grafana/grafana-enterprise"],
            variables: &["GF_PATHS_DATA"],
            directory: "/var/lib/grafana",
            overrides: &["GF_DATABASE_PATH"],
            user: Some(472),
            ..Layout::DEFAULTS
        },
        Layout {
            images: &["bitnami/grafana"],
            variables: &["GF_PATHS_DATA"],
            // Its script links the directory to the official image's, if that exists.
            derived: |process| process.mount_at("/var/lib/grafana").map(|_| process.argument("/var/lib/grafana")),
            directory: "/opt/bitnami/grafana/data",
            overrides: &["GF_DATABASE_PATH"],
            ..Layout::BITNAMI
        },
    ],
    compatibility: Some(Compatibility {
        series: |_| 1,
        oldest: v("5"),
        newest: v("13"),
        transfer: "Restore the database from a backup of that version.",
        ..Compatibility::DEFAULTS
    }),
    first_start: &[
        FirstStart::new("admin password", "GF_SECURITY_ADMIN_PASSWORD").or("admin"),
        FirstStart::new("admin user", "GF_SECURITY_ADMIN_USER").or("admin"),
    ],
    is_disposable: |_| true,
    made_by_hand: Some("dashboards, alerts and users"),
    has_outside_database,
    sources: "The Dockerfile and `run.sh` in grafana/grafana; Grafana's pages Configure Grafana and Upgrade Grafana; \
        bitnami/containers.",
    ..Engine::DEFAULTS
};

/// Charts put it in grafana.ini.
fn has_outside_database(process: &Process) -> bool {
    let path = process.first_of(["GF_PATHS_CONFIG"]).filter(|path| path.visibility != Visibility::Perhaps);
    let file = process.file(&path.unwrap_or_else(|| process.argument("/etc/grafana/grafana.ini")));
    let section = file.text.lines().map(str::trim).skip_while(|line| *line != "[database]").skip(1);
    let mut keys = section.take_while(|line| !line.starts_with('[')).filter_map(|line| line.split_once('='));
    process.sets(&["GF_DATABASE_HOST", "GF_DATABASE_URL", "GF_DATABASE_HOST__FILE", "GF_DATABASE_URL__FILE"])
        || keys.any(|(key, value)| ["host", "url"].contains(&key.trim()) && !value.trim().is_empty())
}
