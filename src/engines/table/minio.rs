use super::prelude::*;

pub(super) static ENGINE: Engine = Engine {
    id: "minio",
    title: "MinIO",
    names: &["minio"],
    programs: &["server", "minio"],
    layouts: &[
        Layout {
            images: &["minio/minio"],
            variables: DRIVES,
            overrides: &["MINIO_CONFIG_ENV_FILE"],
            volume: Some("/data"),
            derived: |process| if let [drive] = drives(process)[..] { Some(process.argument(drive)) } else { None },
            user: Some(0),
            ..Layout::DEFAULTS
        },
        Layout {
            versions: since("2023.9"),
            directory: "/bitnami/minio/data",
            volume: Some("/bitnami/minio/data"),
            configured: &["/data"],
            ..BITNAMI
        },
        Layout { versions: before("2023.9"), directory: "/data", volume: Some("/data"), ..BITNAMI },
    ],
    compatibility: Some(Compatibility {
        read: |tag| match tag.strip_prefix("RELEASE.") {
            Some(time) => Version::leading(&time.split('T').next()?.replace('-', ".")),
            None => Version::leading(tag),
        },
        series: |_| 1,
        oldest: v("2016"),
        newest: v("2025"),
        down: Down::UntilFinalised,
        incompatibilities: &[
            Incompatibility { written_by: before("2022.6.2"), ..FS_MODE },
            Incompatibility {
                written_by: span("2022.6.2", "2022.10.29"),
                applies: |old, _| has_one_drive(old).min(Certainty::Maybe),
                condition: "on one drive that was first used before 2022.6.2",
                ..FS_MODE
            },
        ],
        transfer: TRANSFER,
        ..Compatibility::DEFAULTS
    }),
    sources: "`Dockerfile.release`, `cmd/server-main.go` and the history of `cmd/format-erasure.go` in minio/minio; \
        bitnami/containers and bitnami/charts.",
    ..Engine::DEFAULTS
};

/// These beat the drives on the command line.
const DRIVES: &[&str] = &["MINIO_ARGS", "MINIO_VOLUMES", "MINIO_ENDPOINTS"];

const TRANSFER: &str =
    "Start the new version as a second workload with its own PVC, and copy the buckets with mc mirror.";

const BITNAMI: Layout = Layout { images: &["bitnami/minio"], variables: &["MINIO_DATA_DIR"], ..Layout::BITNAMI };

const FS_MODE: Incompatibility = Incompatibility {
    opened_by: since("2022.10.29"),
    applies: |old, _| has_one_drive(old),
    condition: "on one drive",
    symptom: "found backend type fs, expected xl or xl-single",
    ..Incompatibility::UP
};

/// The paths and addresses after `server`, other than the values of its flags.
fn drives<'a>(process: &Process<'a>) -> Vec<&'a str> {
    let words: Vec<_> = process.container.words().skip_while(|word| *word != "server").collect();
    let takes_value = |word: &str| ["-S", "--certs-dir", "-C", "--config-dir", "--config"].contains(&word);
    let is_drive = |word: &str| word.starts_with(['/', '$']) || word.starts_with("http");
    words.windows(2).filter(|pair| !takes_value(pair[0]) && is_drive(pair[1])).map(|pair| pair[1]).collect()
}

fn has_one_drive(process: &Process) -> Certainty {
    let drives = drives(process);
    let is_many = |drive: &&str| drive.contains("...") || drive.starts_with("http");
    let mut claims = process.claim_mounts();
    if drives.len() > 1 || drives.iter().any(is_many) || process.sets(&["MINIO_DISTRIBUTED_NODES"]) {
        return Certainty::No;
    }
    let is_alone = process.container.workload.replicas() <= 1 && claims.nth(1).is_none();
    if is_alone && !process.sets(DRIVES) { Certainty::Yes } else { Certainty::Maybe }
}
