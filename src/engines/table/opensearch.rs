use super::{elasticsearch, prelude::*};

pub(super) static ENGINE: Engine = Engine {
    id: "opensearch",
    title: "OpenSearch",
    names: &["opensearch"],
    programs: &["opensearch"],
    layouts: &[
        Layout {
            images: &["opensearchproject/opensearch"],
            flags: &["-Epath.data"],
            variables: &["path.data"],
            directory: "/usr/share/opensearch/data",
            configuration: &["/usr/share/opensearch/config/opensearch.yml"],
            user: Some(1000),
            ..Layout::DEFAULTS
        },
        Layout {
            images: &["bitnami/opensearch"],
            variables: &["OPENSEARCH_DATA_DIR_LIST"],
            directory: "/bitnami/opensearch/data",
            configuration: &["/opt/bitnami/opensearch/config"],
            ..Layout::BITNAMI
        },
    ],
    compatibility: Some(Compatibility {
        newest: v("3"),
        up: Up::Stops(&[stop("2.0").before("3"), stop("2.19").before("3").advised()]),
        down: Down::Never,
        too_new: "cannot downgrade a node from version",
        preparation: elasticsearch::PREPARATION,
        transfer: elasticsearch::TRANSFER,
        ..Compatibility::DEFAULTS
    }),
    is_disposable: elasticsearch::is_one_of_a_cluster,
    votes: elasticsearch::may_be_master,
    sources: "OpenSearch's page Rolling upgrade; the Dockerfile in opensearch-project/opensearch-build; bitnami/charts.",
    ..Engine::DEFAULTS
};
