version: 0.93.0-24-g6adcebc50
resource:
  apiVersion: monitoring.coreos.com/v1
  kind: Prometheus
  metadata: {name: main}
  spec:
    version: v3.5.0
    replicas: 2
    storage:
      volumeClaimTemplate:
        spec: {storageClassName: expands, resources: {requests: {storage: 10Gi}}}
scenarios:
  # Nothing starts, so these show only that the operator rolls out any version.
  - name: patch-up
    edit: {spec: {version: v3.5.1}}
    outcome: handled
  - name: major-up
    before: {spec: {version: v2.55.1}}
    edit: {spec: {version: v3.5.0}}
    outcome: handled
  - name: major-up-from-an-old-minor
    before: {spec: {version: v2.45.0}}
    edit: {spec: {version: v3.5.0}}
    outcome: handled
  - name: major-down
    edit: {spec: {version: v2.45.0}}
    outcome: handled

  - name: grown
    edit: &grown {spec: {storage: {volumeClaimTemplate: {spec: {resources: {requests: {storage: 20Gi}}}}}}}
    outcome: recreates
    way_out:
      - &grow-claims
        kubectl: >-
          patch pvc prometheus-main-db-prometheus-main-0 prometheus-main-db-prometheus-main-1
          --patch '{"spec": {"resources": {"requests": {"storage": "20Gi"}}}}'
  - name: grown-and-not-retained
    before: &not-retained {spec: {persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}}}
    edit: *grown
    outcome: deletes
  - name: grown-and-retained
    before: &retained {spec: {persistentVolumeClaimRetentionPolicy: {whenDeleted: Retain, whenScaled: Retain}}}
    edit: *grown
    outcome: recreates
  - name: grown-and-not-retained-when-scaled
    before: &not-retained-when-scaled {spec: {persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}}}
    edit: *grown
    outcome: recreates
  # The update is refused as a whole, so the StatefulSet is deleted under its old policy.
  - name: grown-and-retained-in-the-same-edit
    before: *not-retained
    edit:
      spec:
        persistentVolumeClaimRetentionPolicy: {whenDeleted: Retain}
        storage: {volumeClaimTemplate: {spec: {resources: {requests: {storage: 20Gi}}}}}
    outcome: deletes
  - name: grown-and-retained-since-an-edit
    before: *retained
    created_with: *not-retained
    edit: *grown
    outcome: recreates
  - name: grown-on-fixed-class
    before: {spec: {storage: {volumeClaimTemplate: {spec: {storageClassName: fixed}}}}}
    edit: *grown
    outcome: recreates
    way_out: [revert]
  # The way that keeps the pods running.
  - name: grown-while-paused
    edit: &grown-and-paused
      spec:
        paused: true
        storage: {volumeClaimTemplate: {spec: {resources: {requests: {storage: 20Gi}}}}}
    outcome: stalls
    model: handled # Pausing is what was asked for.
    way_out:
      - &orphan {kubectl: delete statefulset prometheus-main --cascade=orphan}
      - *grow-claims
      - &unpause {spec: {paused: false}}
      - &grown-claims
        kubectl: wait pvc --all --for=jsonpath='{.status.capacity.storage}'=20Gi
    keeps_pods: true
  - name: grown-while-paused-and-not-retained
    before: *not-retained
    edit: *grown-and-paused
    outcome: stalls
    model: deletes # That follows once it is unpaused.
    way_out:
      - *orphan
      - *grow-claims
      - *unpause
      - *grown-claims
    keeps_pods: true
  - name: shrunk
    edit: {spec: {storage: {volumeClaimTemplate: {spec: {resources: {requests: {storage: 5Gi}}}}}}}
    outcome: recreates
    way_out: [revert]
  - name: class-changed
    edit: &other-class {spec: {storage: {volumeClaimTemplate: {spec: {storageClassName: other}}}}}
    outcome: recreates
    way_out: [revert]
  - name: class-changed-and-not-retained
    before: *not-retained
    edit: *other-class
    outcome: deletes
  - name: access-mode-changed
    edit: {spec: {storage: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteMany]}}}}}
    outcome: recreates
    way_out: [revert]
  - name: default-access-mode-written-out
    edit: {spec: {storage: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce]}}}}}
    outcome: handled
  - name: template-labelled
    edit: {spec: {storage: {volumeClaimTemplate: {metadata: {labels: {team: a}}}}}}
    outcome: recreates
  - name: template-renamed
    edit: &renamed {spec: {storage: {volumeClaimTemplate: {metadata: {name: data}}}}}
    outcome: strands
    way_out: [revert]
  - name: template-renamed-and-not-retained
    before: *not-retained
    edit: *renamed
    outcome: deletes
  - name: storage-removed
    edit: &no-storage {spec: {storage: null}}
    outcome: unpersisted
    way_out: [revert]
  - name: storage-removed-and-not-retained
    before: *not-retained
    edit: *no-storage
    outcome: deletes
  - name: storage-added
    before: *no-storage
    edit:
      spec:
        storage: {volumeClaimTemplate: {spec: {storageClassName: expands, resources: {requests: {storage: 10Gi}}}}}
    outcome: recreates
  - name: empty-dir-beside-the-template
    edit: {spec: {storage: {emptyDir: {}}}}
    outcome: unpersisted
    way_out: [revert]
  # A PVC that lives only as long as its pod does not count.
  - name: made-ephemeral
    edit:
      spec:
        storage:
          volumeClaimTemplate: null
          ephemeral:
            volumeClaimTemplate:
              spec: {accessModes: [ReadWriteOnce], storageClassName: expands, resources: {requests: {storage: 10Gi}}}
    outcome: unpersisted
  - name: service-name-changed
    edit: &other-service {spec: {serviceName: other}}
    outcome: recreates
  - name: service-name-changed-and-not-retained
    before: *not-retained
    edit: *other-service
    outcome: deletes
  - name: service-name-of-no-service
    edit: {spec: {serviceName: missing}}
    outcome: stalls
    model: recreates # It does not look for the Service.
    way_out: [revert]
  - name: pod-management-policy-changed
    edit: {spec: {podManagementPolicy: OrderedReady}}
    outcome: recreates
  - name: retention-changed
    edit: *not-retained
    outcome: handled
  - name: paused
    edit: {spec: {paused: true}}
    outcome: stalls
    model: handled # Pausing is what was asked for.
    way_out: [revert]

  - name: scaled-down
    edit: &one-replica {spec: {replicas: 1}}
    outcome: strands
    model: handled # The PVCs wait for the replicas to come back.
    way_out: [revert]
  - name: scaled-down-and-retained
    before: *retained
    edit: *one-replica
    outcome: strands
    model: handled # The PVCs wait for the replicas to come back.
  - name: scaled-down-and-not-retained-when-scaled
    before: *not-retained-when-scaled
    edit: *one-replica
    outcome: deletes
  - name: scaled-down-and-not-retained-when-deleted
    before: *not-retained
    edit: *one-replica
    outcome: strands
    model: handled # The PVCs wait for the replicas to come back.
  - name: scaled-to-zero
    edit: {spec: {replicas: 0}}
    outcome: strands
    model: handled # The PVCs wait for the replicas to come back.
    way_out: [revert]
  - name: scaled-to-zero-and-not-retained-when-scaled
    before: *not-retained-when-scaled
    edit: {spec: {replicas: 0}}
    outcome: deletes
  - name: more-shards
    edit: &two-shards {spec: {shards: 2}}
    outcome: handled
  - name: fewer-shards
    before: *two-shards
    edit: &one-shard {spec: {shards: 1}}
    outcome: strands
    way_out: [revert]
  - name: fewer-shards-and-not-retained-when-deleted
    before: {spec: {shards: 2, persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}}}
    edit: *one-shard
    outcome: deletes
  - name: fewer-shards-and-not-retained-when-scaled
    before: {spec: {shards: 2, persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}}}
    edit: *one-shard
    outcome: strands
  - name: fewer-shards-with-shard-retention
    before:
      spec:
        shards: 2
        shardRetentionPolicy: {whenScaled: Retain}
        persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}
    edit: *one-shard
    outcome: handled

  - name: deleted
    edit: delete
    outcome: strands
  - name: deleted-and-retained
    before: *retained
    edit: delete
    outcome: strands
  - name: deleted-and-not-retained
    before: *not-retained
    edit: delete
    outcome: deletes
  - name: recreated
    edit: recreate
    outcome: recreates
  - name: recreated-and-not-retained
    before: *not-retained
    edit: recreate
    outcome: deletes

  - name: alertmanager-grown
    before: &alertmanager {kind: Alertmanager, spec: {version: null}}
    edit: *grown
    outcome: recreates
  - name: alertmanager-grown-and-not-retained
    before: &alertmanager-not-retained
      kind: Alertmanager
      spec: {version: null, persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}}
    edit: *grown
    outcome: deletes
  - name: alertmanager-template-renamed
    before: *alertmanager
    edit: *renamed
    outcome: strands
  - name: alertmanager-storage-removed
    before: *alertmanager
    edit: *no-storage
    outcome: unpersisted
  - name: alertmanager-service-name-changed
    before: *alertmanager
    edit: *other-service
    outcome: recreates
  - name: alertmanager-scaled-down
    before: *alertmanager
    edit: *one-replica
    outcome: strands
    model: handled # The PVCs wait for the replicas to come back.
  - name: alertmanager-deleted
    before: *alertmanager
    edit: delete
    outcome: strands
  - name: alertmanager-deleted-and-not-retained
    before: *alertmanager-not-retained
    edit: delete
    outcome: deletes
  - name: thanos-ruler-grown
    before: &thanos-ruler {kind: ThanosRuler, spec: {version: null, queryEndpoints: [query]}}
    edit: *grown
    outcome: recreates
  - name: thanos-ruler-template-renamed
    before: *thanos-ruler
    edit: *renamed
    outcome: strands
  - name: thanos-ruler-storage-removed
    before: *thanos-ruler
    edit: *no-storage
    outcome: unpersisted
  - name: thanos-ruler-deleted
    before: *thanos-ruler
    edit: delete
    outcome: strands
  - name: agent-grown
    before: {apiVersion: monitoring.coreos.com/v1alpha1, kind: PrometheusAgent}
    edit: *grown
    outcome: recreates
