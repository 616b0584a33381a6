//! How operators name the claims of their resources, and when they delete them. Each cites the operator's source.

use super::{
    Field, Json,
    series::{ClaimSeries, is_deleted_by, is_seeded, name_of},
};

/// Where prometheus-operator's resources hold their claim template.
pub(crate) const PROMETHEUS_TEMPLATE: &str = "spec.storage.volumeClaimTemplate";

/// Far more than anyone runs, so that a wild number costs nothing.
const MOST_SHARDS: i64 = 64;

/// prometheus-operator/prometheus-operator: `pkg/prometheus/common.go`, `pkg/{alertmanager,thanos}/statefulset.go`.
pub(super) fn prometheus(resource: &Json, prefix: &str, suffix: &str) -> Vec<ClaimSeries> {
    let (spec, template) = (&resource["spec"], resource.at(PROMETHEUS_TEMPLATE));
    if template.is_null() || spec.at("storage.emptyDir").is_map() || spec.at("storage.ephemeral").is_map() {
        return Vec::new();
    }
    let set = format!("{prefix}-{}", name_of(resource));
    let name = template.at("metadata.name").text().map_or_else(|| format!("{set}-{suffix}"), str::to_owned);
    let series = |shard| {
        let shard = if shard == 0 { String::new() } else { format!("-shard-{shard}") };
        let field = Field::at(PROMETHEUS_TEMPLATE).then("metadata.name");
        ClaimSeries::new(format!("{suffix}{shard}"), format!("{name}-{set}{shard}"), field)
            .numbered(0, &spec["replicas"])
            .going_with_owner(is_deleted_by(&spec["persistentVolumeClaimRetentionPolicy"]))
            .seeded(is_seeded(&template["spec"]))
    };
    (0..spec["shards"].int().unwrap_or(1).clamp(1, MOST_SHARDS)).map(series).collect()
}

/// strimzi/strimzi-kafka-operator: `VolumeUtils.java` and `PersistentVolumeClaimUtils.java` in `cluster-operator`.
pub(super) fn kafka(resource: &Json) -> Vec<ClaimSeries> {
    let component = |name: &'static str| {
        let (spec, field) = (&resource["spec"][name], Field::at("spec").key(name).key("storage"));
        let volumes = strimzi_volumes(&spec["storage"], name, &format!("{}-{name}", name_of(resource)), &field);
        volumes.into_iter().map(|series| series.numbered(0, &spec["replicas"]))
    };
    ["kafka", "zookeeper"].into_iter().flat_map(component).collect()
}

/// Node ids are drawn across all the pools of a cluster.
pub(super) fn kafka_node_pool(pool: &Json) -> Vec<ClaimSeries> {
    let cluster = pool.at("metadata.labels")["strimzi.io/cluster"].text().unwrap_or_default();
    strimzi_volumes(pool.at("spec.storage"), "node", &format!("{cluster}-{}", name_of(pool)), &"spec.storage".into())
}

fn strimzi_volumes(storage: &Json, role: &str, pods: &str, field: &Field) -> Vec<ClaimSeries> {
    let is_jbod = storage["type"] == "jbod";
    let volumes = if is_jbod { storage["volumes"].items() } else { std::slice::from_ref(storage) };
    let series = |volume: &Json| {
        let name = match volume["id"].int() {
            Some(id) if is_jbod => format!("data-{id}"),
            _ => "data".to_owned(),
        };
        ClaimSeries::new(format!("{name}-{role}"), format!("{name}-{pods}"), field.clone())
            .going_with_owner(volume["deleteClaim"].is_true())
            .seeded(is_seeded(volume))
    };
    volumes.iter().filter(|volume| volume["type"] == "persistent-claim").map(series).collect()
}

/// percona/percona-xtradb-cluster-operator: `pkg/pxc/app/statefulset/node.go`, `pkg/naming/naming.go`.
pub(super) fn percona_xtradb(resource: &Json) -> Vec<ClaimSeries> {
    let nodes = resource.at("spec.pxc");
    let claim = nodes.at("volumeSpec.persistentVolumeClaim");
    if claim.is_null() {
        return Vec::new();
    }
    let series = ClaimSeries::new("pxc", format!("datadir-{}-pxc", name_of(resource)), "spec.pxc.volumeSpec".into());
    let goes = has_percona_finalizer(resource, "delete-pxc-pvc");
    vec![series.numbered(0, &nodes["size"]).deleted_by_operator(goes).seeded(is_seeded(claim))]
}

/// percona/percona-server-mongodb-operator: `pkg/psmdb/statefulset.go`, `pkg/naming/naming.go`.
pub(super) fn percona_mongodb(resource: &Json) -> Vec<ClaimSeries> {
    let series = |(position, set): (usize, &Json)| {
        let claim = Some(set.at("volumeSpec.persistentVolumeClaim")).filter(|claim| claim.is_map())?;
        let (name, field) = (set["name"].text()?, Field::at("spec.replsets").index(position).key("name"));
        let series = ClaimSeries::new(name, format!("mongod-data-{}-{name}", name_of(resource)), field);
        let goes = has_percona_finalizer(resource, "delete-psmdb-pvc");
        Some(series.numbered(0, &set["size"]).deleted_by_operator(goes).seeded(is_seeded(claim)))
    };
    resource.at("spec.replsets").items().iter().enumerate().filter_map(series).collect()
}

/// percona/percona-postgresql-operator: `percona/controller/pgcluster/finalizer.go`. It is built on Crunchy's.
pub(super) fn percona_postgres(resource: &Json) -> Vec<ClaimSeries> {
    let goes = has_percona_finalizer(resource, "delete-pvc");
    crunchy(resource).into_iter().map(|series| series.deleted_by_operator(goes)).collect()
}

/// CrunchyData/postgres-operator: `internal/naming/names.go`, `internal/controller/postgrescluster/postgres.go`.
pub(super) fn crunchy(resource: &Json) -> Vec<ClaimSeries> {
    let series = |(position, instance): (usize, &Json)| {
        let name = instance["name"].text().map_or_else(|| format!("{position:02}"), str::to_owned);
        let field = Field::at("spec.instances").index(position).key("name");
        ClaimSeries::new(&name, format!("{}-{name}", name_of(resource)), field)
            .going_with_owner(true)
            .seeded(resource.at("spec.dataSource").is_map() || is_seeded(&instance["dataVolumeClaimSpec"]))
    };
    resource.at("spec.instances").items().iter().enumerate().map(series).collect()
}

/// Older releases took the names without a domain.
fn has_percona_finalizer(resource: &Json, name: &str) -> bool {
    let finalizers = resource.at("metadata.finalizers");
    finalizers.contains(name) || finalizers.contains(&format!("percona.com/{name}"))
}

/// mariadb-operator/mariadb-operator: `pkg/builder/statefulset_builder.go`.
pub(super) fn mariadb(resource: &Json) -> Vec<ClaimSeries> {
    let (spec, storage) = (&resource["spec"], resource.at("spec.storage"));
    if storage.is_null() || storage["ephemeral"].is_true() {
        return Vec::new();
    }
    let series = ClaimSeries::new("storage", format!("storage-{}", name_of(resource)), "spec.storage".into())
        .numbered(0, &spec["replicas"])
        .going_with_owner(is_deleted_by(&storage["pvcRetentionPolicy"]))
        .seeded(spec["bootstrapFrom"].is_map() || is_seeded(&storage["volumeClaimTemplate"]));
    vec![series]
}

/// cloudnative-pg/cloudnative-pg: `pkg/reconciler/persistentvolumeclaim/build.go`. Each new instance takes a new number.
pub(super) fn cloudnative_pg(resource: &Json) -> Vec<ClaimSeries> {
    vec![ClaimSeries::new("data", name_of(resource).to_owned(), "spec.storage".into()).going_with_owner(true)]
}

/// zalando/postgres-operator: `enable_persistent_volume_claim_deletion` is on unless the operator itself is told otherwise.
pub(super) fn zalando(resource: &Json) -> Vec<ClaimSeries> {
    let series = ClaimSeries::new("pgdata", format!("pgdata-{}", name_of(resource)), "spec.volume".into());
    vec![series.numbered(0, resource.at("spec.numberOfInstances")).deleted_by_operator(true)]
}

/// elastic/cloud-on-k8s: `elasticsearch_types.go`. One series stands for all node sets, as a renamed one takes its data along.
pub(super) fn elasticsearch(resource: &Json) -> Vec<ClaimSeries> {
    let is_kept = resource.at("spec.volumeClaimDeletePolicy") == "DeleteOnScaledownOnly";
    let is_on_scratch = |set: &Json| {
        let volumes = set.at("podTemplate.spec.volumes").items();
        set["volumeClaimTemplates"].is_empty() && volumes.iter().any(|volume| volume["name"] == "elasticsearch-data")
    };
    let series =
        ClaimSeries::new("data", format!("elasticsearch-data-{}-es", name_of(resource)), "spec.nodeSets".into());
    let has_claims = !resource.at("spec.nodeSets").items().iter().all(is_on_scratch);
    has_claims.then(|| series.going_with_owner(!is_kept)).into_iter().collect()
}

/// rabbitmq/cluster-operator: `internal/resource/statefulset.go`. A size of 0 means an emptyDir.
pub(super) fn rabbitmq(resource: &Json) -> Vec<ClaimSeries> {
    let spec = &resource["spec"];
    if spec.at("persistence.storage").scalar().is_some_and(|size| size.trim_end_matches(char::is_alphabetic) == "0") {
        return Vec::new();
    }
    let is_kept = spec.at("override.statefulSet.spec.persistentVolumeClaimRetentionPolicy.whenDeleted") == "Retain";
    let series =
        ClaimSeries::new("persistence", format!("persistence-{}-server", name_of(resource)), "spec.persistence".into());
    vec![series.numbered(0, &spec["replicas"]).going_with_owner(!is_kept)]
}
