use super::prelude::*;

pub(super) static ENGINE: Engine = Engine {
    id: "nextcloud",
    title: "Nextcloud",
    names: &["nextcloud"],
    programs: &["apache2-foreground", "php-fpm"],
    // The entrypoint compares itself with the version.php in this directory.
    layouts: &[Layout {
        images: &["library/nextcloud"],
        directory: "/var/www/html",
        volume: Some("/var/www/html"),
        ..Layout::DEFAULTS
    }],
    compatibility: Some(Compatibility {
        series: |_| 1,
        oldest: v("9"),
        newest: v("34"),
        up: Up::EachMajor,
        down: Down::Never,
        too_old: "Can't start Nextcloud because upgrading from",
        too_new: "downgrading is not supported",
        preparation: "At each version, let the upgrade finish, then run occ db:add-missing-indices and the background jobs.",
        transfer: "Restore the files and the database from a backup of that version.",
        ..Compatibility::DEFAULTS
    }),
    first_start: &[
        FirstStart::new("admin password", "NEXTCLOUD_ADMIN_PASSWORD"),
        FirstStart::new("admin user", "NEXTCLOUD_ADMIN_USER"),
    ],
    has_outside_database: |process| process.sets(&["MYSQL_HOST", "POSTGRES_HOST"]),
    sources: "`docker-entrypoint.sh` in nextcloud/docker; nextcloud/helm, issue 20.",
    ..Engine::DEFAULTS
};
