use super::{percona, prelude::*};

pub(crate) static CLUSTER: Operator = Operator {
    title: "Percona's operator for XtraDB Cluster",
    release: "1.19",
    sources: "percona/percona-xtradb-cluster-operator: `controller.go`, `volumes.go` and `upgrade.go` in \
        `pkg/controller/pxc`, and `pkg/apis/pxc/v1/pxc_types.go`.",
    images: &["percona/percona-xtradb-cluster-operator"],
    fields: spec! {
        crVersion: Any,
        enableVolumeExpansion: Exact,
        pxc: keys! { image: Any, size: Exact, volumeSpec: percona::VOLUME_SPEC },
    },
    topology,
    facts: &[
        &[
            on(Upgrade, LeftToEngine),
            on(Downgrade, LeftToEngine),
            on(OtherImage, LeftToEngine),
            on(Growth, Ignored)
                .when("without `enableVolumeExpansion`", |edit| !edit.new.at("spec.enableVolumeExpansion").is_true())
                .effect("drops the new size without a word")
                .advice("Set `enableVolumeExpansion: true` in its spec.")
                .sets("spec.enableVolumeExpansion", "true"),
            on(Shrinking, STALLS)
                .when("before 1.18", |_| true)
                .in_releases(|release, _| release.precedes(v("1.18")))
                .effect("fails on the size in each pass"),
            on(Shrinking, Ignored).effect("writes the old size back into the resource"),
            UNSAFE_SIZE,
            UNSAFE_SIZE.also(ScaleUp),
            on(ScaleDown, Handled).effect("keeps the PVCs"),
            on(Deletion, Deletes).when("with the finalizer `percona.com/delete-pxc-pvc`", is_set_to_delete),
            on(Deletion, Strands),
            on(Creation, Handled).effect("needs the old Secrets too").inferred(),
        ],
        percona::TEMPLATES,
    ],
};

const UNSAFE_SIZE: Fact = on(ScaleDown, STALLS)
    .when("to other than 3 or 5, without `unsafeFlags.pxcSize`", |edit| {
        !matches!(edit.new.replicas(), Some(3 | 5)) && percona::checks_size(edit, "pxcSize", "1.15")
    })
    .effect("applies nothing while the size is not 3 or 5")
    .advice("Use 3 or 5, or set `pxcSize: true` in spec.unsafeFlags. To stop it, set `pause: true` in its spec.")
    .sets("spec.unsafeFlags.pxcSize", "true");

fn topology(cluster: &FieldValue) -> Topology {
    let (nodes, set) = (cluster.then("spec.pxc"), format!("{}-pxc", name_of(cluster)));
    let goes = percona::has_finalizer(cluster, "percona.com/delete-pxc-pvc")
        || (percona::has_finalizer(cluster, "delete-pxc-pvc") && percona::predates(cluster, "1.18"));
    let storage = percona::storage("datadir", &set, &nodes, &nodes.then("volumeSpec"), goes);
    let program = Program::tagged("MySQL", nodes.then("image")).running(cluster.at("status.pxc.version"));
    Topology::new(Some(program), [Group::only(&nodes, nodes.then("size"), storage).in_set(set)])
}
