//! The table of kinds. A new workload is one row, and so is an operator's resource.

use std::fmt;

use super::operators::{Operator, table};

/// What rules know of a kind.
pub(crate) struct Traits {
    scope: Scope,
    is_custom: bool,
    operator: Option<&'static Operator>,
    pub pods: Option<Pods>,
    pub immutable: Immutable,
    pub live_read: LiveRead,
}

/// When a cluster is asked for the live form of a manifest.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum LiveRead {
    Always,
    /// Only if it is a hook that may be left over, as a cluster is never asked what it holds.
    AsHook,
    /// The same, and no rule has any other use for it.
    OnlyAsHook,
}

#[derive(PartialEq)]
enum Scope {
    Namespace,
    Cluster,
}

/// The pods that an object runs.
#[derive(Clone, Copy)]
pub(crate) struct Pods {
    /// The path to their spec.
    pub spec: &'static str,
    pub lifetime: PodLifetime,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum PodLifetime {
    /// `spec.replicas` of them run for good.
    Replicated,
    /// One runs on every node.
    OnEveryNode,
    /// They do a job and end.
    ToCompletion,
    /// The object is the pod.
    Single,
}

/// Which edits the API server refuses. Advice matches on this with no default, so a new case cannot get another's.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Immutable {
    Nothing,
    Selector,
    StatefulSet,
    Claim,
    Job,
    Service,
    StorageClass,
}

const PLAIN: Traits = Traits {
    scope: Scope::Namespace,
    is_custom: false,
    operator: None,
    pods: None,
    immutable: Immutable::Nothing,
    live_read: LiveRead::Always,
};

const fn pods(spec: &'static str, lifetime: PodLifetime) -> Option<Pods> {
    Some(Pods { spec, lifetime })
}

const fn template(lifetime: PodLifetime) -> Option<Pods> {
    pods("spec.template.spec", lifetime)
}

macro_rules! kinds {
    ($($variant:ident = $name:literal, $api_version:literal, $plural:literal $(, $key:ident: $value:expr)*;)*) => {
        /// A kind of object that some rule judges or reads.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum Kind {
            $(#[doc = concat!("`", $name, "` in `", $api_version, "`.")] $variant,)*
        }

        impl Kind {
            /// Every kind.
            pub const ALL: &[Kind] = &[$(Self::$variant),*];

            /// The name in a manifest's `kind`.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// The `apiVersion` at which objects of this kind are read.
            pub fn api_version(self) -> &'static str {
                match self { $(Self::$variant => $api_version,)* }
            }

            /// The name of the resource in URLs, webhook rules and RBAC.
            pub fn plural(self) -> &'static str {
                match self { $(Self::$variant => $plural,)* }
            }

            pub(crate) const fn traits(self) -> &'static Traits {
                match self { $(Self::$variant => &const { Traits { $($key: $value,)* ..PLAIN } },)* }
            }
        }
    };
}

kinds! {
    Deployment = "Deployment", "apps/v1", "deployments", pods: template(PodLifetime::Replicated), immutable: Immutable::Selector;
    StatefulSet = "StatefulSet", "apps/v1", "statefulsets", pods: template(PodLifetime::Replicated), immutable: Immutable::StatefulSet;
    DaemonSet = "DaemonSet", "apps/v1", "daemonsets", pods: template(PodLifetime::OnEveryNode), immutable: Immutable::Selector;
    ReplicaSet = "ReplicaSet", "apps/v1", "replicasets", pods: template(PodLifetime::Replicated), immutable: Immutable::Selector;
    Job = "Job", "batch/v1", "jobs", pods: template(PodLifetime::ToCompletion), immutable: Immutable::Job;
    CronJob = "CronJob", "batch/v1", "cronjobs", pods: pods("spec.jobTemplate.spec.template.spec", PodLifetime::ToCompletion);
    Pod = "Pod", "v1", "pods", pods: pods("spec", PodLifetime::Single);
    Service = "Service", "v1", "services", immutable: Immutable::Service;
    Claim = "PersistentVolumeClaim", "v1", "persistentvolumeclaims", immutable: Immutable::Claim;
    Volume = "PersistentVolume", "v1", "persistentvolumes", scope: Scope::Cluster;
    StorageClass = "StorageClass", "storage.k8s.io/v1", "storageclasses", scope: Scope::Cluster, immutable: Immutable::StorageClass;
    CsiDriver = "CSIDriver", "storage.k8s.io/v1", "csidrivers", scope: Scope::Cluster;
    Autoscaler = "HorizontalPodAutoscaler", "autoscaling/v2", "horizontalpodautoscalers";
    Event = "Event", "v1", "events";
    Secret = "Secret", "v1", "secrets", live_read: LiveRead::AsHook;
    ConfigMap = "ConfigMap", "v1", "configmaps", live_read: LiveRead::AsHook;
    Prometheus = "Prometheus", "monitoring.coreos.com/v1", "prometheuses",
        operator: Some(&table::prometheus::PROMETHEUS);
    PrometheusAgent = "PrometheusAgent", "monitoring.coreos.com/v1alpha1", "prometheusagents",
        operator: Some(&table::prometheus::AGENT);
    Alertmanager = "Alertmanager", "monitoring.coreos.com/v1", "alertmanagers",
        operator: Some(&table::prometheus::ALERTMANAGER);
    ThanosRuler = "ThanosRuler", "monitoring.coreos.com/v1", "thanosrulers",
        operator: Some(&table::prometheus::THANOS_RULER);
    Kafka = "Kafka", "kafka.strimzi.io/v1", "kafkas",
        operator: Some(&table::strimzi::KAFKA);
    KafkaNodePool = "KafkaNodePool", "kafka.strimzi.io/v1", "kafkanodepools",
        operator: Some(&table::strimzi::NODE_POOL);
    PerconaXtraDb = "PerconaXtraDBCluster", "pxc.percona.com/v1", "perconaxtradbclusters",
        operator: Some(&table::percona_xtradb::CLUSTER);
    PerconaMongoDb = "PerconaServerMongoDB", "psmdb.percona.com/v1", "perconaservermongodbs",
        operator: Some(&table::percona_mongodb::SERVER);
    PerconaPostgres = "PerconaPGCluster", "pgv2.percona.com/v2", "perconapgclusters",
        operator: Some(&table::percona_postgres::CLUSTER);
    MariaDb = "MariaDB", "k8s.mariadb.com/v1alpha1", "mariadbs",
        operator: Some(&table::mariadb::MARIADB);
    CloudNativePg = "Cluster", "postgresql.cnpg.io/v1", "clusters",
        operator: Some(&table::cloudnative_pg::CLUSTER);
    ZalandoPostgres = "postgresql", "acid.zalan.do/v1", "postgresqls",
        operator: Some(&table::zalando::POSTGRESQL);
    CrunchyPostgres = "PostgresCluster", "postgres-operator.crunchydata.com/v1beta1", "postgresclusters",
        operator: Some(&table::crunchy::CLUSTER);
    Elasticsearch = "Elasticsearch", "elasticsearch.k8s.elastic.co/v1", "elasticsearches",
        operator: Some(&table::eck::ELASTICSEARCH);
    RabbitMq = "RabbitmqCluster", "rabbitmq.com/v1beta1", "rabbitmqclusters",
        operator: Some(&table::rabbitmq::CLUSTER);
    Namespace = "Namespace", "v1", "namespaces", scope: Scope::Cluster;
    Definition = "CustomResourceDefinition", "apiextensions.k8s.io/v1", "customresourcedefinitions", scope: Scope::Cluster;
    Kustomization = "Kustomization", "kustomize.toolkit.fluxcd.io/v1", "kustomizations", is_custom: true;
    HelmRelease = "HelmRelease", "helm.toolkit.fluxcd.io/v2", "helmreleases", is_custom: true;
    Application = "Application", "argoproj.io/v1alpha1", "applications", is_custom: true;
    ApplicationSet = "ApplicationSet", "argoproj.io/v1alpha1", "applicationsets", is_custom: true;
    Rollout = "Rollout", "argoproj.io/v1alpha1", "rollouts", is_custom: true, pods: template(PodLifetime::Replicated);
    ServiceAccount = "ServiceAccount", "v1", "serviceaccounts", live_read: LiveRead::OnlyAsHook;
    Role = "Role", "rbac.authorization.k8s.io/v1", "roles", live_read: LiveRead::OnlyAsHook;
    RoleBinding = "RoleBinding", "rbac.authorization.k8s.io/v1", "rolebindings", live_read: LiveRead::OnlyAsHook;
    ClusterRole = "ClusterRole", "rbac.authorization.k8s.io/v1", "clusterroles",
        scope: Scope::Cluster, live_read: LiveRead::OnlyAsHook;
    ClusterRoleBinding = "ClusterRoleBinding", "rbac.authorization.k8s.io/v1", "clusterrolebindings",
        scope: Scope::Cluster, live_read: LiveRead::OnlyAsHook;
    Quota = "ResourceQuota", "v1", "resourcequotas", live_read: LiveRead::AsHook;
    MongoDbCommunity = "MongoDBCommunity", "mongodbcommunity.mongodb.com/v1", "mongodbcommunity",
        operator: Some(&table::mongodb::COMMUNITY);
    MongoDb = "MongoDB", "mongodb.com/v1", "mongodb",
        operator: Some(&table::mongodb::ENTERPRISE);
    OpenSearch = "OpenSearchCluster", "opensearch.org/v1", "opensearchclusters",
        operator: Some(&table::opensearch::CLUSTER);
    OpsterOpenSearch = "OpenSearchCluster", "opensearch.opster.io/v1", "opensearchclusters",
        operator: Some(&table::opensearch::CLUSTER);
    ClickHouse = "ClickHouseInstallation", "clickhouse.altinity.com/v1", "clickhouseinstallations",
        operator: Some(&table::altinity::INSTALLATION);
    VmSingle = "VMSingle", "operator.victoriametrics.com/v1beta1", "vmsingles",
        operator: Some(&table::victoria_metrics::SINGLE);
    VmCluster = "VMCluster", "operator.victoriametrics.com/v1beta1", "vmclusters",
        operator: Some(&table::victoria_metrics::CLUSTER);
    CrunchyUpgrade = "PGUpgrade", "postgres-operator.crunchydata.com/v1beta1", "pgupgrades", is_custom: true;
    VlSingle = "VLSingle", "operator.victoriametrics.com/v1", "vlsingles",
        operator: Some(&table::victoria_metrics::LOGS_SINGLE);
    VlCluster = "VLCluster", "operator.victoriametrics.com/v1", "vlclusters",
        operator: Some(&table::victoria_metrics::LOGS_CLUSTER);
    ResourceSet = "ResourceSet", "fluxcd.controlplane.io/v1", "resourcesets", is_custom: true;
    Node = "Node", "v1", "nodes", scope: Scope::Cluster, live_read: LiveRead::OnlyAsHook;
}

impl Kind {
    /// The API group, which is empty for the core one.
    pub fn group(self) -> &'static str {
        group_of(self.api_version())
    }

    /// The version within the group.
    pub fn version(self) -> &'static str {
        self.api_version().rsplit('/').next().unwrap_or_default()
    }

    /// Whether objects of this kind live in a namespace.
    pub fn is_namespaced(self) -> bool {
        self.traits().scope == Scope::Namespace
    }

    /// Whether this is a custom resource, which a cluster may not have.
    pub fn is_custom(self) -> bool {
        self.traits().is_custom || self.has_operator()
    }

    /// Whether this is the resource of an operator whose handling of edits is known.
    pub const fn has_operator(self) -> bool {
        self.operator().is_some()
    }

    pub(crate) const fn operator(self) -> Option<&'static Operator> {
        self.traits().operator
    }

    /// The kind of this name in an API group, at any version.
    pub fn find(group: &str, name: &str) -> Option<Self> {
        // Workloads were served from `extensions` until 1.16.
        let group = if group == "extensions" { "apps" } else { group };
        Self::ALL.iter().copied().find(|kind| kind.name() == name && kind.group() == group)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

pub(crate) fn group_of(api_version: &str) -> &str {
    api_version.split_once('/').map_or("", |(group, _)| group)
}
