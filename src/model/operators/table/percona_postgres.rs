use super::{crunchy, percona, prelude::*};

pub(crate) static CLUSTER: Operator = Operator {
    title: "Percona's operator for PostgreSQL",
    release: "3.0",
    sources: "percona/percona-postgresql-operator, which is built on Crunchy's: `internal/controller/postgrescluster` \
        and `percona/controller/pgcluster/finalizer.go`.",
    images: &[],
    fields: crunchy::FIELDS,
    topology: |cluster| {
        let goes = percona::has_finalizer(cluster, "percona.com/delete-pvc");
        crunchy::topology(cluster, |series| series.deleted_by_operator(goes))
    },
    facts: &[
        &[
            on(Upgrade, Fails)
                .effect("converts no data, and points the pods at a new, empty folder")
                .unless("a PerconaPGUpgrade has already converted it")
                .advice("First run a PerconaPGUpgrade. Once it has succeeded, bring the manifest up to its version.")
                .inferred(),
            on(GroupRemoved, Strands)
                .when("of an instance set, while another stays", crunchy::leaves_another_set)
                .effect("stops its instances at once, even the primary")
                .unless("the set that stays has caught up and holds the primary")
                .advice("First switch over to the set that stays, and check that it has caught up."),
            on(GroupRemoved, Strands)
                .when("of the last instance set", crunchy::is_instance_set)
                .effect("stops its instances at once, the primary too, and does not wait for new ones")
                .advice(crunchy::SET_BY_SET),
            on(StorageRemoved, Handled).when("of the WAL volume", crunchy::is_wal).effect("first moves the WAL back"),
            crunchy::NO_REPLICAS,
            on(ScaleDown, Handled).effect("keeps the primary, and the others' PVCs"),
            on(Deletion, Deletes).when("with the finalizer `percona.com/delete-pvc`", is_set_to_delete),
            on(Deletion, Strands),
        ],
        crunchy::SHARED,
    ],
};
