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
            user: Some(472),
            ..Layout::DEFAULTS
        },
        Layout {
            images: &["bitnami/grafana"],
            variables: &["GF_PATHS_DATA"],
            directory: "/opt/bitnami/grafana/data",
            ..Layout::BITNAMI
        },
    ],
    first_start: &[
        FirstStart::new("admin password", "GF_SECURITY_ADMIN_PASSWORD").or("admin"),
        FirstStart::new("admin user", "GF_SECURITY_ADMIN_USER").or("admin"),
    ],
    is_disposable: |_| true,
    has_outside_database: |process| process.sets(&["GF_DATABASE_HOST", "GF_DATABASE_URL"]),
    sources: "The Dockerfile in grafana/grafana; Grafana's page Configure Grafana; bitnami/charts.",
    ..Engine::DEFAULTS
};
