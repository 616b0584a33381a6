use super::prelude::*;

pub(super) static ENGINE: Engine = Engine {
    id: "paperless-ngx",
    title: "Paperless-ngx",
    names: &["paperless-ngx"],
    // The directory is that of the documents, which are there whatever the database is.
    layouts: &[Layout {
        images: &["paperless-ngx/paperless-ngx", "paperlessngx/paperless-ngx"],
        variables: &["PAPERLESS_MEDIA_ROOT"],
        directory: "/usr/src/paperless/media",
        configuration: &["/usr/src/paperless/paperless.conf", "/etc/paperless.conf"],
        volume: Some("/usr/src/paperless/media"),
        user: Some(1000),
        takes_ownership: true,
        user_variable: Some("USERMAP_UID"),
        ..Layout::DEFAULTS
    }],
    compatibility: Some(Compatibility {
        series: |_| 1,
        newest: v("3"),
        // The check looks for a migration that came with 2.20.5.
        up: Up::Stops(&[stop("2.20.5").before("3"), stop("2.20.15").before("3").advised()]),
        too_old: "Cannot upgrade to Paperless-ngx v3 from this version",
        transfer: "Restore the documents and the database from a backup of that version.",
        ..Compatibility::DEFAULTS
    }),
    first_start: &[FirstStart::new("admin password", "PAPERLESS_ADMIN_PASSWORD")],
    changed_in: "Paperless-ngx",
    sources: "The Dockerfile, `src/paperless/checks.py` and `docs/` in paperless-ngx/paperless-ngx.",
    ..Engine::DEFAULTS
};
