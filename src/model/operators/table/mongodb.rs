use super::prelude::*;

pub(crate) static COMMUNITY: Operator = Operator {
    title: "MongoDB Controllers for Kubernetes",
    release: "1.10",
    sources: "mongodb/mongodb-kubernetes, and mongodb/mongodb-kubernetes-operator 0.13 before it: \
        `replica_set_controller.go`, `merge_statefulset.go` and `automation_config_builder.go`.",
    images: &[],
    fields: spec! {
        version: Any,
        featureCompatibilityVersion: Any,
        members: Exact,
        statefulSet: keys! { spec: keys! { volumeClaimTemplates: List(&CLAIM) } },
    },
    topology: community,
    facts: &[
        SHARED,
        &[
            IMMUTABLE.also(Growth),
            IMMUTABLE.also(Shrinking),
            MERGED
                .also(OtherClass)
                .when("when it is left out", |edit| edit.new.storage().is_some_and(|it| it.class.is_null())),
            IMMUTABLE,
            MERGED.also(OtherTemplate).when("when they are left out", |edit| {
                let both = edit.old.storage().zip(edit.new.storage());
                both.is_some_and(|(old, new)| old.rest.merged(&new.rest) == old.rest.json)
            }),
            IMMUTABLE.also(OtherTemplate),
            IMMUTABLE.also(StorageAdded),
            UNCHANGEABLE.also(StorageRenamed),
            MERGED,
        ],
    ],
};

pub(crate) static ENTERPRISE: Operator = Operator {
    sources: "mongodb/mongodb-kubernetes: `create/create.go` and `construct/database_construction.go` in \
        `controllers/operator`.",
    fields: spec! {
        version: Any,
        featureCompatibilityVersion: Any,
        members: Exact,
        shardCount: Exact,
        mongodsPerShardCount: Exact,
        configServerCount: Exact,
        configSrv: Any,
        persistent: Exact,
        podSpec: POD_SPEC,
        shardPodSpec: POD_SPEC,
        configSrvPodSpec: POD_SPEC,
    },
    topology: enterprise,
    facts: &[
        SHARED,
        &[
            on(BlockedGrowth, STALLS)
                .effect("fails on the PVCs in each pass")
                .advice("Keep the old size, or allow expansion in the StorageClass."),
            on(Growth, Handled),
            on(Shrinking, STALLS).effect("fails on the size in each pass"),
            IMMUTABLE,
            UNCHANGEABLE.also(StorageAdded),
            UNCHANGEABLE.also(StorageRenamed),
            UNCHANGEABLE.also(StorageRemoved),
            UNCHANGEABLE.also(MadeEphemeral),
            UNCHANGEABLE.also(MadePersistent),
            on(GroupRemoved, Handled).when("of a shard", has_no_successor).effect("drains it, and keeps its PVCs"),
        ],
    ],
    ..COMMUNITY
};

const VOLUME: FieldType = keys! { storage: Exact, storageClass: Exact };
const POD_SPEC: FieldType =
    keys! { persistence: keys! { single: VOLUME, multiple: keys! { data: VOLUME, journal: VOLUME, logs: VOLUME } } };

const MERGED: Fact =
    on(StorageRemoved, Ignored).effect("merges its templates over those of the live StatefulSet").inferred();

const SHARED: &[Fact] = &[
    on(Upgrade, Fails)
        .when("to another series, while `featureCompatibilityVersion` is below the old one", lags_behind)
        .effect("leaves the data at a featureCompatibilityVersion that is too old for it")
        .advice("First deploy featureCompatibilityVersion with the series that is running, in a separate change.")
        .inferred(),
    on(Upgrade, LeftToEngine).effect("leaves `featureCompatibilityVersion` as it was"),
    on(Setting("spec.featureCompatibilityVersion"), Unknown).when("to a lower one", |edit| {
        let [from, to] = edit.values("spec.featureCompatibilityVersion").map(|it| Version::leading(&it.scalar()?));
        from.zip(to).is_some_and(|(from, to)| to.precedes(from))
    }),
    on(Downgrade, LeftToEngine),
    on(OtherImage, LeftToEngine),
    on(ScaleDown, STALLS).when("to 0", scales_to_zero).effect("applies nothing while a replica set has no members"),
    on(ScaleDown, Handled).effect("removes one member at a time, and keeps the PVCs"),
    on(Deletion, Strands),
    on(Creation, Handled).inferred(),
];

/// The user's templates are merged by name over the operator's two.
fn community(resource: &FieldValue) -> Topology {
    let (spec, set) = (resource.then("spec"), name_of(resource));
    let (members, templates) = (spec.then("members"), spec.then("statefulSet.spec.volumeClaimTemplates"));
    let mut storage: Vec<_> = templates.each().map(|template| of_template(&template, set, &members)).collect();
    for (name, size) in [("data-volume", "10G"), ("logs-volume", "2G")] {
        let series = ClaimSeries::new(name, format!("{name}-{set}"), templates.field.clone()).numbered(0, &members);
        match storage.iter_mut().find(|own| own.series.role == name) {
            Some(own) => *own = own.clone().or_sized(size),
            None => storage.push(Storage::new(series, templates.unset().or(size), templates.unset())),
        }
    }
    Topology::new(Some(program(resource)), [Group::only(&spec, members, storage).in_set(set.to_owned())])
}

fn enterprise(resource: &FieldValue) -> Topology {
    let (spec, name) = (resource.then("spec"), name_of(resource));
    let group = |title: String, set: String, count: &str, pods: &str, default_size: &'static str| {
        let (members, persistence) = (spec.then(count).or(1), spec.then(pods).then("persistence"));
        let volumes = if persistence["multiple"].is_map() && !persistence["single"].is_map() {
            let sizes = [("data", "16G"), ("journal", "1G"), ("logs", "3G")];
            sizes.map(|(role, size)| (role, persistence.then("multiple").then(role), size)).to_vec()
        } else {
            vec![("data", persistence.then("single"), default_size)]
        };
        let storage =
            volumes.into_iter().filter(|_| spec["persistent"] != Json::Bool(false)).map(|(role, volume, size)| {
                let series =
                    ClaimSeries::new(role, format!("{role}-{set}"), volume.field.clone()).numbered(0, &members);
                Storage::new(series, volume.then("storage").or(size), volume.then("storageClass"))
            });
        Group::titled(title, &spec.then(pods), members.clone(), Vec::from_iter(storage)).in_set(set)
    };
    let program = Some(program(resource));
    let topology = if spec["type"] == "ShardedCluster" {
        let config =
            group("its config servers".into(), format!("{name}-config"), "configServerCount", "configSrvPodSpec", "5G");
        let shard = |shard| {
            group(format!("shard {shard}"), format!("{name}-{shard}"), "mongodsPerShardCount", "shardPodSpec", "16G")
        };
        Topology::new(program, [config].into_iter().chain((0..spec["shardCount"].int().unwrap_or(1)).map(shard)))
    } else {
        Topology::new(program, [group(String::new(), name.to_owned(), "members", "podSpec", "16G")])
    };
    topology.partial_if(spec["topology"] == "MultiCluster")
}

fn program(resource: &FieldValue) -> Program {
    Program::numbered("MongoDB", resource.then("spec.version")).running(resource.at("status.version"))
}

fn lags_behind(edit: &ResourceEdit) -> bool {
    let compatible = edit.old.at("spec.featureCompatibilityVersion").scalar().and_then(|text| Version::leading(&text));
    let lags =
        |(from, to): (Version, Version)| from.cut(2) != to.cut(2) && compatible.is_some_and(|it| it.precedes(from));
    edit.versions().is_some_and(lags)
}
