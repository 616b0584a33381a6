use super::{elasticsearch, prelude::*};

pub(super) static ENGINE: Engine = Engine {
    id: "opensearch",
    title: "OpenSearch",
    names: &["opensearch"],
    programs: &["opensearch", "opensearch-docker-entrypoint.sh"],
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
        also_opens: &["elasticsearch"],
        incompatibilities: &[
            Incompatibility { opened_by: since("3"), ..FROM_ELASTICSEARCH },
            // The fork was made at 7.10.2.
            Incompatibility { written_by: since("7.11"), applies: |_, _| Certainty::Maybe, ..FROM_ELASTICSEARCH },
        ],
        too_new: "cannot downgrade a node from version",
        preparation: elasticsearch::PREPARATION,
        transfer: elasticsearch::TRANSFER,
        ..Compatibility::DEFAULTS
    }),
    first_start: &[FirstStart::new("admin password", "OPENSEARCH_INITIAL_ADMIN_PASSWORD")],
    is_disposable: elasticsearch::is_one_of_a_cluster,
    votes: elasticsearch::may_be_master,
    sources: "OpenSearch's page Rolling upgrade; `NodeMetadata.java` and issue 671 in opensearch-project/OpenSearch; \
        the Dockerfile and entrypoint in opensearch-project/opensearch-build; bitnami/containers.",
    ..Engine::DEFAULTS
};

const FROM_ELASTICSEARCH: Incompatibility = Incompatibility { writer: Some("elasticsearch"), ..Incompatibility::UP };
