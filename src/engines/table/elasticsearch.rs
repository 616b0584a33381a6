use super::prelude::*;

pub(super) static ENGINE: Engine = Engine {
    id: "elasticsearch",
    title: "Elasticsearch",
    names: &["elasticsearch", "elasticsearch-oss"],
    programs: &["eswrapper", "elasticsearch"],
    layouts: &[
        Layout {
            images: &["elasticsearch/elasticsearch", "elasticsearch/elasticsearch-oss", "library/elasticsearch"],
            flags: &["-Epath.data"],
            variables: &["path.data", "ES_SETTING_PATH_DATA"],
            directory: "/usr/share/elasticsearch/data",
            configuration: &["/usr/share/elasticsearch/config/elasticsearch.yml"],
            user: Some(1000),
            ..Layout::DEFAULTS
        },
        Layout {
            images: &["bitnami/elasticsearch"],
            variables: &["ELASTICSEARCH_DATA_DIR_LIST"],
            directory: "/bitnami/elasticsearch/data",
            configuration: &["/opt/bitnami/elasticsearch/config"],
            ..Layout::BITNAMI
        },
    ],
    steps: Some(Steps {
        oldest: v("5"),
        newest: v("9"),
        up: Up::Stops(&[
            stop("6.0").before("7"),
            stop("6.8").before("7").advised(),
            stop("7.17").before("8"),
            stop("8.18").before("9.0"),
            stop("8.19").before("9.1"),
        ]),
        down: Down::Never,
        too_old: "cannot upgrade a node from version",
        too_new: "cannot downgrade a node from version",
        preparation: PREPARATION,
        transfer: TRANSFER,
        ..Steps::DEFAULTS
    }),
    is_disposable: is_one_of_a_cluster,
    sources: "`NodeMetadata.java` and the Dockerfile in elastic/elasticsearch; `supported_versions.go` in \
        elastic/cloud-on-k8s; bitnami/charts. That 9.1 needs 8.19 is from reported errors.",
    ..Engine::DEFAULTS
};

pub(super) const PREPARATION: &str = "Before each new major version, reindex what was created two majors before it.";
pub(super) const TRANSFER: &str =
    "Start a new cluster on new claims. Restore a snapshot that its version can read, or reindex.";

/// Such a node may have no role that keeps data.
pub(super) fn is_one_of_a_cluster(process: &Process) -> bool {
    !process.holds("discovery.type", &["single-node"])
}
