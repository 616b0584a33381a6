use super::prelude::*;

pub(super) static ENGINE: Engine = Engine {
    id: "meilisearch",
    title: "Meilisearch",
    names: &["meilisearch", "meilisearch-enterprise"],
    programs: &["meilisearch", "tini"],
    layouts: &[
        Layout { versions: since("0.27"), working_directory: "/meili_data", ..OFFICIAL },
        Layout { versions: before("0.27"), working_directory: "/", ..OFFICIAL },
    ],
    compatibility: Some(Compatibility {
        oldest: v("0"),
        newest: v("1.54"),
        down: Down::Patches,
        incompatibilities: &[
            Incompatibility { written_by: before("1.12"), spares_patches: true, ..Incompatibility::UP },
            Incompatibility {
                written_by: since("1.12"),
                opened_by: span("1.13", "1.51"),
                spares_patches: true,
                ..UNTIL_1_50
            },
            Incompatibility { written_by: since("1.13"), opened_by: span("1.13.2", "1.51"), ..UNTIL_1_50 },
            Incompatibility {
                written_by: since("1.12"),
                opened_by: since("1.51"),
                applies: |_, new| is_not_told(new, "--upgrade-db", "MEILI_UPGRADE_DB"),
                unless: "MEILI_UPGRADE_DB is true",
                transfer: "Take a snapshot, and deploy this with MEILI_UPGRADE_DB=true. The option's earlier name no \
                    longer works.",
                ..Incompatibility::UP
            },
            Incompatibility { written_by: since("1.13"), ..Incompatibility::DOWN },
        ],
        too_old: "is incompatible with your current engine version",
        transfer: "Have the old version write a dump with POST /dumps. Deploy the new one with MEILI_DB_PATH set to a new \
            folder in the PVC, MEILI_IMPORT_DUMP set to the dump, and MEILI_IGNORE_DUMP_IF_DB_EXISTS=true.",
        ..Compatibility::DEFAULTS
    }),
    // Applications can build their index again.
    is_disposable: |_| true,
    // It imports nothing over a database that exists.
    imports: |process| process.sets(&["MEILI_IMPORT_DUMP"]) || process.flag("--import-dump").is_some(),
    sources: "The Dockerfile, `option.rs` and the check of the version file in meilisearch/meilisearch, \
        from 0.26 to 1.50; its pull request 6486. Later versions are from reported errors.",
    ..Engine::DEFAULTS
};

const OFFICIAL: Layout = Layout {
    images: &["getmeili/meilisearch", "getmeili/meilisearch-enterprise"],
    flags: &["--db-path"],
    variables: &["MEILI_DB_PATH"],
    directory: "data.ms",
    configuration: &[CONFIGURATION],
    overrides: &["MEILI_CONFIG_FILE_PATH"],
    user: Some(0),
    ..Layout::DEFAULTS
};

const CONFIGURATION: &str = "/meili_data/config.toml";

const UNTIL_1_50: Incompatibility = Incompatibility {
    applies: |_, new| is_not_told(new, "--experimental-dumpless-upgrade", "MEILI_EXPERIMENTAL_DUMPLESS_UPGRADE"),
    unless: "MEILI_EXPERIMENTAL_DUMPLESS_UPGRADE is true",
    transfer: "Take a snapshot, and deploy this with MEILI_EXPERIMENTAL_DUMPLESS_UPGRADE=true.",
    ..Incompatibility::UP
};

/// Whether it is not told to upgrade the data, by a flag, a variable or a file.
fn is_not_told(process: &Process, flag: &str, variable: &str) -> Certainty {
    if process.container.words().any(|word| word.trim_matches(['"', '\'', ';']) == flag) {
        return Certainty::No;
    }
    let has_file = process.mount_at(CONFIGURATION).is_some()
        || process.sets(&["MEILI_CONFIG_FILE_PATH"])
        || process.flag("--config-file-path").is_some();
    lacks(process, &[variable], "true").min(if has_file { Certainty::Maybe } else { Certainty::Yes })
}
