version: 0.25.6-11-g50e8d0490
resource:
  apiVersion: clickhouse.altinity.com/v1
  kind: ClickHouseInstallation
  metadata: {name: db}
  spec:
    # In seconds, of which it would wait 10 at each host.
    reconcile: {configMapPropagationTimeout: 1}
    defaults:
      templates: {podTemplate: server, dataVolumeClaimTemplate: data}
    configuration:
      clusters: [{name: main}]
    templates:
      podTemplates:
        - &server
          name: server
          spec: {containers: [&container {name: clickhouse, image: "clickhouse/clickhouse-server:24.8.14.39"}]}
      volumeClaimTemplates:
        - &data
          name: data
          spec: &disk
            accessModes: [ReadWriteOnce]
            storageClassName: expands
            resources: {requests: {storage: 10Gi}}
scenarios:
  # No server starts, so these show only that the operator rolls out any version.
  - name: version-up
    edit:
      spec:
        templates:
          podTemplates:
            - {name: server, spec: {containers: [{name: clickhouse, image: "clickhouse/clickhouse-server:25.8.4.13"}]}}
    outcome: handled
  - name: version-down
    edit:
      spec:
        templates:
          podTemplates:
            - {name: server, spec: {containers: [{name: clickhouse, image: "clickhouse/clickhouse-server:23.8.16.40"}]}}
    outcome: handled

  - name: grown
    edit: &grow
      spec:
        templates:
          volumeClaimTemplates: [{name: data, spec: &larger {<<: *disk, resources: {requests: {storage: 20Gi}}}}]
    outcome: recreates
    model: handled # One host restarts at a time.
  - name: grown-on-fixed-class
    before:
      spec:
        templates: &on-fixed-class {volumeClaimTemplates: [{name: data, spec: {<<: *disk, storageClassName: fixed}}]}
    edit: &grow-fixed
      spec: {templates: {volumeClaimTemplates: [{name: data, spec: {<<: *larger, storageClassName: fixed}}]}}
    outcome: recreates
    model: ignored # One host restarts at a time.
    way_out: [revert]
  - name: shrunk
    edit: &shrink
      spec:
        templates: {volumeClaimTemplates: [{name: data, spec: {<<: *disk, resources: {requests: {storage: 5Gi}}}}]}
    outcome: recreates
    model: ignored # One host restarts at a time.
    way_out: [revert]
  - name: class-changed
    edit: &change-class
      spec: {templates: {volumeClaimTemplates: [{name: data, spec: {<<: *disk, storageClassName: other}}]}}
    outcome: recreates
    model: ignored # One host restarts at a time.
    way_out: [revert]
  - name: access-mode-changed
    edit: {spec: {templates: {volumeClaimTemplates: [{name: data, spec: {<<: *disk, accessModes: [ReadWriteMany]}}]}}}
    outcome: recreates
    model: ignored # One host restarts at a time.
    way_out: [revert]

  # Here the operator creates the PVCs, and the StatefulSets have no claim templates.
  - name: provisioner-changed
    edit: &own-claims {spec: {defaults: &by-the-operator {storageManagement: {provisioner: Operator}}}}
    outcome: recreates
    model: handled # One host restarts at a time.
  - name: own-claim-grown
    before: *own-claims
    edit: *grow
    outcome: handled
  - name: own-claim-grown-on-fixed-class
    before: {spec: {defaults: *by-the-operator, templates: *on-fixed-class}}
    edit: *grow-fixed
    outcome: ignored
    way_out: [revert]
  - name: own-claim-shrunk
    before: *own-claims
    edit: *shrink
    outcome: ignored
    way_out: [revert]
  - name: own-claim-class-changed
    before: *own-claims
    edit: *change-class
    outcome: ignored
    way_out: [revert]
  - name: own-claim-template-renamed
    before: *own-claims
    edit: &rename-template
      spec:
        defaults: {templates: {dataVolumeClaimTemplate: disk}}
        templates: {volumeClaimTemplates: [&renamed {name: disk, spec: *disk}]}
    outcome: deletes

  - name: template-renamed
    edit: *rename-template
    outcome: deletes
  # The new StatefulSet is invalid, and the pass goes on to delete the PVC.
  - name: template-renamed-but-not-its-use
    edit: {spec: {templates: {volumeClaimTemplates: [*renamed]}}}
    outcome: deletes
  - name: template-no-longer-used
    edit: &unuse {spec: {defaults: {templates: {dataVolumeClaimTemplate: null}}}}
    outcome: deletes
  - name: template-used-by-the-older-key
    edit: {spec: {defaults: {templates: {dataVolumeClaimTemplate: null, volumeClaimTemplate: data}}}}
    outcome: handled
  - name: template-used-by-a-mount-instead
    edit:
      spec:
        defaults: {templates: {dataVolumeClaimTemplate: null}}
        templates:
          podTemplates:
            - name: server
              spec: {containers: [{<<: *container, volumeMounts: [{name: data, mountPath: /var/lib/clickhouse}]}]}
    outcome: handled
  - name: template-hidden-by-an-empty-dir
    edit:
      spec:
        templates:
          podTemplates: [{name: server, spec: {containers: [*container], volumes: [{name: data, emptyDir: {}}]}}]
    outcome: unpersisted
  - name: template-overridden-by-the-cluster
    edit:
      spec:
        configuration: {clusters: [{name: main, templates: {dataVolumeClaimTemplate: disk}}]}
        templates: {volumeClaimTemplates: [*data, *renamed]}
    outcome: deletes
  - name: template-overridden-by-a-replica
    edit:
      spec:
        configuration:
          clusters: [{name: main, layout: {replicas: [&on-disk {templates: {dataVolumeClaimTemplate: disk}}]}}]
        templates: {volumeClaimTemplates: [*data, *renamed]}
    outcome: deletes
  # Once shards are listed, a host inherits from its shard alone.
  - name: template-overridden-by-a-replica-beside-listed-shards
    edit:
      spec:
        configuration: {clusters: [{name: main, layout: {shards: [{name: "0"}], replicas: [*on-disk]}}]}
        templates: {volumeClaimTemplates: [*data, *renamed]}
    outcome: handled
  - name: storage-added
    before: *unuse
    edit: {spec: {defaults: {templates: {dataVolumeClaimTemplate: data}}}}
    outcome: recreates
    model: handled # One host restarts at a time.
  - name: log-volume-added
    edit: &with-logs
      spec:
        defaults: {templates: {logVolumeClaimTemplate: logs}}
        templates: {volumeClaimTemplates: [*data, {name: logs, spec: *disk}]}
    outcome: recreates
    model: handled # One host restarts at a time.
  - name: log-volume-removed
    before: *with-logs
    edit: {spec: {defaults: {templates: {logVolumeClaimTemplate: null}}, templates: {volumeClaimTemplates: [*data]}}}
    outcome: deletes
  - name: pod-name-pattern-changed
    edit: {spec: {templates: {podTemplates: [{<<: *server, generateName: "{chi}-{cluster}-{host}"}]}}}
    outcome: deletes

  - name: cluster-renamed
    edit: &rename-cluster {spec: {configuration: &only-next {clusters: [{name: next}]}}}
    outcome: deletes
  - name: cluster-added
    edit: &two-clusters {spec: {configuration: {clusters: [{name: main}, {name: next}]}}}
    outcome: handled
  - name: cluster-removed-beside-another
    before: *two-clusters
    edit: &one-host {spec: {configuration: {clusters: [{name: main}]}}}
    outcome: deletes
  - name: only-cluster-removed
    edit: &no-clusters {spec: {configuration: null}}
    outcome: deletes
  - name: default-cluster-given-its-name
    before: *no-clusters
    edit: {spec: {configuration: {clusters: [{name: cluster}]}}}
    outcome: handled
  - name: more-shards
    edit: &two-shards {spec: {configuration: &sharded {clusters: [{name: main, layout: {shardsCount: 2}}]}}}
    outcome: handled
  - name: fewer-shards
    before: *two-shards
    edit: *one-host
    outcome: deletes
  - name: fewer-replicas
    before: {spec: {configuration: {clusters: [{name: main, layout: {replicasCount: 2}}]}}}
    edit: *one-host
    outcome: deletes
  - name: shards-listed-in-place-of-their-count
    before: *two-shards
    edit: {spec: {configuration: {clusters: [{name: main, layout: {shards: [{name: "0"}, {name: "1"}]}}]}}}
    outcome: handled
  - name: shard-named
    edit: {spec: {configuration: {clusters: [{name: main, layout: {shards: [{name: east}]}}]}}}
    outcome: deletes
  - name: replica-named
    edit: {spec: {configuration: {clusters: [{name: main, layout: {replicas: [{name: east}]}}]}}}
    outcome: deletes
  - name: host-named
    edit: {spec: {configuration: {clusters: [{name: main, layout: {shards: [{replicas: [{name: east}]}]}}]}}}
    outcome: deletes
  - name: stopped
    edit: {spec: {stop: "yes"}}
    outcome: strands
    model: handled # Stopping is what was asked for.
    way_out: [revert]
  - name: stopped-and-cluster-renamed
    edit: {spec: {stop: "yes", configuration: *only-next}}
    outcome: deletes

  # A PVC's label decides, and the operator writes that only while the PVC is in use.
  - name: retained-and-later-cluster-renamed
    created_with: {spec: {defaults: {storageManagement: null}}}
    before: &retained {spec: {defaults: &retain {storageManagement: {reclaimPolicy: Retain}}}}
    edit: *rename-cluster
    outcome: strands
    way_out: [revert]
  - name: retained-and-cluster-renamed-at-once
    edit: {spec: {defaults: *retain, configuration: *only-next}}
    outcome: deletes
  - name: retained-and-later-template-renamed
    created_with: {spec: {templates: {volumeClaimTemplates: [*data]}}}
    before: &template-retained {spec: {templates: {volumeClaimTemplates: [{<<: *data, reclaimPolicy: Retain}]}}}
    edit:
      spec:
        defaults: {templates: {dataVolumeClaimTemplate: disk}}
        templates: {volumeClaimTemplates: [{<<: *renamed, reclaimPolicy: Retain}]}
    outcome: strands
    way_out: [revert]
  - name: retained-and-template-renamed-at-once
    edit:
      spec:
        defaults: {<<: *retain, templates: {dataVolumeClaimTemplate: disk}}
        templates: {volumeClaimTemplates: [*renamed]}
    outcome: deletes
  - name: no-longer-retained-and-cluster-renamed-at-once
    before: *retained
    edit: {spec: {defaults: {storageManagement: null}, configuration: *only-next}}
    outcome: strands
  - name: retained-but-not-by-the-template-and-cluster-renamed
    before: {spec: {defaults: *retain, templates: {volumeClaimTemplates: [{<<: *data, reclaimPolicy: Delete}]}}}
    edit: *rename-cluster
    outcome: deletes
  # The harness creates this ClickHouseInstallationTemplate, which sets only the default reclaim policy.
  - name: retained-by-a-shared-template-and-cluster-renamed
    before: {spec: {useTemplates: [{name: retain, namespace: kube-system}]}}
    edit: *rename-cluster
    outcome: strands
    model: deletes # It does not read the shared template. Either is an error.
  - name: retained-and-fewer-shards
    before: {spec: {defaults: *retain, configuration: *sharded}}
    edit: *one-host
    outcome: strands
    way_out: [revert]
  - name: retained-template-no-longer-used
    before: *retained
    edit: *unuse
    outcome: unpersisted
    way_out: [revert]
  # This setting is read from the new spec, and leaves the labels alone.
  - name: cleanup-off-and-cluster-renamed-at-once
    edit: {spec: {reconcile: &no-cleanup {cleanup: {unknownObjects: {pvc: Retain}}}, configuration: *only-next}}
    outcome: strands
    # A whole revert would turn the cleanup on again, which deletes the new cluster's PVC.
    way_out: [*one-host]
  - name: cleanup-on-again-after-a-rename
    created_with: *one-host
    before: {spec: {reconcile: *no-cleanup, configuration: *only-next}}
    edit: {spec: {reconcile: {cleanup: null}}}
    outcome: deletes
    model: handled # No manifest shows the old PVC, so it gets a note.

  - name: deleted
    edit: delete
    outcome: deletes
  - name: deleted-while-retained
    before: *retained
    edit: delete
    outcome: strands
  - name: deleted-while-retained-by-the-template
    before: *template-retained
    edit: delete
    outcome: strands
  - name: deleted-with-cleanup-off
    before: {spec: {reconcile: *no-cleanup}}
    edit: delete
    outcome: deletes
  # The PVC of the former template goes, whatever its label says.
  - name: deleted-while-retained-after-a-template-was-renamed
    created_with:
      spec: {defaults: {templates: {dataVolumeClaimTemplate: data}}, templates: {volumeClaimTemplates: [*data]}}
    before:
      spec:
        defaults: {<<: *retain, templates: {dataVolumeClaimTemplate: disk}}
        templates: {volumeClaimTemplates: [*renamed]}
    edit: delete
    outcome: deletes
    model: strands # No manifest shows the old PVC.
  - name: recreated
    edit: recreate
    outcome: deletes
  - name: recreated-over-retained-claims
    before: *retained
    edit: recreate
    outcome: recreates
