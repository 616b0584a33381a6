use super::prelude::*;
use crate::model::process::{Value, Visibility};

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
    compatibility: Some(Compatibility {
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
        ..Compatibility::DEFAULTS
    }),
    is_disposable: is_one_of_a_cluster,
    votes: may_be_master,
    sources: "`NodeMetadata.java` and the Dockerfile in elastic/elasticsearch; `supported_versions.go` in \
        elastic/cloud-on-k8s; bitnami/charts. That 9.1 needs 8.19 is from reported errors.",
    ..Engine::DEFAULTS
};

pub(super) const PREPARATION: &str = "Before each new major version, reindex what was created two majors before it.";
pub(super) const TRANSFER: &str =
    "Start a second cluster with its own PVCs. Restore a snapshot that its version can read, or reindex.";

/// Such a node may have no role that keeps data.
pub(super) fn is_one_of_a_cluster(process: &Process) -> bool {
    !process.holds("discovery.type", &["single-node"])
}

/// A node has every role unless it is told otherwise. An empty list leaves it none.
pub(super) fn may_be_master(process: &Process) -> bool {
    let names = ["node.roles", "ELASTICSEARCH_NODE_ROLES", "OPENSEARCH_NODE_ROLES", "ELASTICSEARCH_NODE_TYPE"];
    let roles = names
        .into_iter()
        .filter_map(|name| process.variable(name))
        .find(|roles| roles.visibility != Visibility::Perhaps);
    let has_role = |roles: Value| roles.text.contains("master") || roles.text.contains("cluster_manager");
    is_one_of_a_cluster(process) && roles.map_or_else(|| !process.holds("node.master", &["false"]), has_role)
}
