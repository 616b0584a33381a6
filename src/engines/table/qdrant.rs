use super::prelude::*;

pub(super) static ENGINE: Engine = Engine {
    id: "qdrant",
    title: "Qdrant",
    names: &["qdrant"],
    programs: &["qdrant", "entrypoint.sh"],
    layouts: &[Layout { variant: "unprivileged", user: Some(1000), ..OFFICIAL }, Layout { user: Some(0), ..OFFICIAL }],
    compatibility: Some(Compatibility {
        newest: v("1.19"),
        up: Up::Stops(&[
            stop("1.1").advised(),
            stop("1.2").advised(),
            stop("1.3").advised(),
            stop("1.4").advised(),
            stop("1.5").advised(),
            stop("1.6").advised(),
            stop("1.7").advised(),
            stop("1.8").advised(),
            stop("1.9").advised(),
            stop("1.10").advised(),
            stop("1.11").advised(),
            stop("1.12").advised(),
            stop("1.13").advised(),
            stop("1.14").advised(),
            stop("1.15").advised(),
            stop("1.16").advised(),
            stop("1.17").advised(),
            stop("1.18").advised(),
        ]),
        transfer: "Restore a snapshot that was taken under that version.",
        ..Compatibility::DEFAULTS
    }),
    sources: "The Dockerfile and `config/config.yaml` in qdrant/qdrant; Qdrant's page Upgrading.",
    ..Engine::DEFAULTS
};

const OFFICIAL: Layout = Layout {
    images: &["qdrant/qdrant"],
    variables: &["QDRANT__STORAGE__STORAGE_PATH"],
    directory: "storage",
    working_directory: "/qdrant",
    configuration: &["/qdrant/config"],
    ..Layout::DEFAULTS
};
