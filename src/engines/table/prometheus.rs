use super::prelude::*;

pub(super) static ENGINE: Engine = Engine {
    id: "prometheus",
    title: "Prometheus",
    names: &["prometheus"],
    programs: &["prometheus"],
    layouts: &[
        Layout { variant: "distroless", user: Some(65532), ..OFFICIAL },
        Layout { volume: Some("/prometheus"), user: Some(65534), ..OFFICIAL },
        Layout {
            images: &["bitnami/prometheus"],
            flags: FLAGS,
            directory: "data",
            working_directory: "/opt/bitnami/prometheus",
            ..Layout::BITNAMI
        },
    ],
    compatibility: Some(Compatibility {
        series: |_| 1,
        oldest: v("2"),
        newest: v("3"),
        down: Down::Starts,
        incompatibilities: &[Incompatibility {
            written_by: since("3"),
            opened_by: before("2.55"),
            ..Incompatibility::DOWN
        }],
        transfer: "Go back no further than 2.55, which reads the data of 3.",
        ..Compatibility::DEFAULTS
    }),
    is_disposable: |_| true,
    sources: "Prometheus' migration guide for 3.0; both Dockerfiles in prometheus/prometheus; bitnami/containers.",
    ..Engine::DEFAULTS
};

const FLAGS: &[&str] = &["--storage.tsdb.path", "--storage.agent.path"];

const OFFICIAL: Layout = Layout {
    images: &["prom/prometheus", "prometheus/prometheus"],
    flags: FLAGS,
    // The default comes from the image's arguments, which any others replace.
    derived: |process| process.container.words().next().map(|_| process.argument("data")),
    directory: "/prometheus",
    working_directory: "/prometheus",
    ..Layout::DEFAULTS
};
