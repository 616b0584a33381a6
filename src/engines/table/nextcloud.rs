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
        user: Some(33),
        alpine_user: Some(82),
        only_drops_root: true,
        user_variable: Some("APACHE_RUN_USER"),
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
        // A variable that starts with NC_ beats config.php.
        FirstStart {
            is_reapplied: |process| process.sets(&["NC_dbpassword"]),
            ..FirstStart::new("database password", "POSTGRES_PASSWORD MYSQL_PASSWORD")
        },
        FirstStart {
            is_reapplied: |process| process.sets(&["NC_dbuser"]),
            ..FirstStart::new("database user", "POSTGRES_USER MYSQL_USER")
        },
        FirstStart {
            is_reapplied: |process| process.sets(&["NC_dbhost"]),
            ..FirstStart::new("database host", "POSTGRES_HOST MYSQL_HOST")
        },
        FirstStart {
            is_reapplied: |process| process.sets(&["NC_dbname"]),
            ..FirstStart::new("database", "POSTGRES_DB MYSQL_DATABASE SQLITE_DATABASE")
        },
        FirstStart {
            is_reapplied: |process| process.sets(&["NC_datadirectory"]),
            ..FirstStart::new("data directory", "NEXTCLOUD_DATA_DIR").or("/var/www/html/data")
        },
    ],
    changed_in: "Nextcloud, with occ or in config/config.php,",
    has_outside_database: |process| process.sets(&["MYSQL_HOST", "POSTGRES_HOST"]),
    sources: "`docker-entrypoint.sh` and `autoconfig.php` in nextcloud/docker; nextcloud/helm, issue 20.",
    ..Engine::DEFAULTS
};
