use super::{percona, prelude::*};

pub(crate) static SERVER: Operator = Operator {
    title: "Percona's operator for MongoDB",
    release: "after 1.22",
    sources: "percona/percona-server-mongodb-operator: `psmdb_controller.go`, `volumes.go` and `finalizers.go` in \
        `pkg/controller/perconaservermongodb`, and `pkg/apis/psmdb/v1/psmdb_defaults.go`.",
    images: &["percona/percona-server-mongodb-operator"],
    fields: spec! {
        crVersion: Any,
        image: Any,
        enableVolumeExpansion: Exact,
        replsets: List(&SET),
        sharding: keys! { enabled: Exact, configsvrReplSet: SET },
    },
    topology,
    facts: &[
        &[
            on(Upgrade, LeftToEngine),
            on(Downgrade, LeftToEngine),
            on(OtherImage, LeftToEngine),
            DROPPED
                .when("under `storageScaling`, without its `enableVolumeScaling`", |edit| {
                    !grows(edit) && !edit.new.at("spec.storageScaling").is_null()
                })
                .advice("Set `enableVolumeScaling: true` in spec.storageScaling.")
                .sets("spec.storageScaling.enableVolumeScaling", "true"),
            DROPPED
                .when("without `enableVolumeExpansion` or `storageScaling.enableVolumeScaling`", |edit| !grows(edit))
                .advice("Set `enableVolumeExpansion: true` in its spec.")
                .sets("spec.enableVolumeExpansion", "true"),
            on(Shrinking, STALLS)
                .when("up to 1.22", |_| true)
                .in_releases(|release, _| release.precedes(v("1.23")))
                .effect("fails on the size in each pass"),
            on(Shrinking, Ignored).effect("writes the old size back or, up to its release 1.22, applies nothing more"),
            on(GroupRemoved, STALLS)
                .when("of a replica set, with none in its place", |edit| is_replica_set(edit) && has_no_successor(edit))
                .effect("applies nothing while that set has a database")
                .unless("its databases have been moved or dropped")
                .advice("First move its databases to another shard."),
            on(GroupRemoved, STALLS)
                .when("of a replica set", is_replica_set)
                .effect("applies nothing while the old set has a database, and a new one starts empty")
                .advice("Keep the replica set's name."),
            on(ScaleDown, STALLS)
                .when("below 2, without `unsafeFlags.replsetSize`", |edit| {
                    edit.new.replicas().is_some_and(|size| size < 2)
                        && percona::checks_size(edit, "replsetSize", "1.16")
                })
                .effect("applies nothing while a replica set is that small")
                .advice("Keep the size, or set `replsetSize: true` in spec.unsafeFlags. To stop it, set `pause: true` in its spec.")
                .sets("spec.unsafeFlags.replsetSize", "true"),
            on(ScaleDown, Handled).effect("removes one member at a time"),
            on(Deletion, Deletes).when("with the finalizer `percona.com/delete-psmdb-pvc`", is_set_to_delete),
            on(Deletion, Strands),
            on(Creation, Handled).effect("needs the old Secrets too").inferred(),
        ],
        percona::TEMPLATES,
    ],
};

const DROPPED: Fact = on(Growth, Ignored).effect("drops the new size without a word");

const SET: FieldType = keys! { name: Exact, size: Exact, volumeSpec: percona::VOLUME_SPEC };

fn topology(server: &FieldValue) -> Topology {
    let spec = server.then("spec");
    let goes = ["percona.com/delete-psmdb-pvc", "delete-psmdb-pvc"].iter().any(|it| percona::has_finalizer(server, it));
    let group = |noun: &str, name: &str, members: FieldValue| {
        let set = format!("{}-{name}", name_of(server));
        let storage = percona::storage("mongod-data", &set, &members, &members.then("volumeSpec"), goes);
        Group::named(noun, name, &members, members.then("size"), storage).in_set(set)
    };
    let replica_set = |(position, members): (usize, FieldValue)| {
        let name = members["name"].text().map_or_else(|| format!("rs{position}"), str::to_owned);
        group("replica set", &name, members)
    };
    let is_sharded = spec.at("sharding.enabled").is_true();
    let config_servers = is_sharded.then(|| group("config servers", "cfg", spec.then("sharding.configsvrReplSet")));
    let program = Program::tagged("MongoDB", spec.then("image")).running(server.at("status.mongoVersion"));
    Topology::new(Some(program), spec.then("replsets").each().enumerate().map(replica_set).chain(config_servers))
}

fn is_replica_set(edit: &ResourceEdit) -> bool {
    edit.old.group().is_some_and(|group| group.title.starts_with("replica set"))
}

fn grows(edit: &ResourceEdit) -> bool {
    match edit.new.at("spec.storageScaling") {
        _ if percona::predates(&edit.new.json, "1.18") => true,
        Json::Null => edit.new.at("spec.enableVolumeExpansion").is_true(),
        scaling => scaling["enableVolumeScaling"].is_true(),
    }
}
