version: 2.22.3
resource:
  apiVersion: rabbitmq.com/v1beta1
  kind: RabbitmqCluster
  metadata: {name: queue}
  spec:
    image: rabbitmq:4.1.3-management
    replicas: 3
    persistence: {storage: 10Gi, storageClassName: expands}
    # Rebalancing the queues is a command in a pod.
    skipPostDeploySteps: true
scenarios:
  # No broker starts, so these show only that the operator rolls out any version.
  - name: patch-up
    edit: {spec: {image: "rabbitmq:4.1.4-management"}}
    outcome: handled
  - name: major-up
    before: {spec: {image: "rabbitmq:3.13.7-management"}}
    edit: {spec: {image: "rabbitmq:4.0.9-management"}}
    outcome: handled
  - name: series-skipped
    before: {spec: {image: "rabbitmq:3.11.28-management"}}
    edit: {spec: {image: "rabbitmq:4.1.3-management"}}
    outcome: handled
  - name: major-down
    edit: {spec: {image: "rabbitmq:3.13.7-management"}}
    outcome: handled

  - name: grown
    edit: {spec: {persistence: {storage: 20Gi}}}
    outcome: handled
  - name: grown-on-fixed-class
    before: {spec: {persistence: {storageClassName: fixed}}}
    edit: {spec: {persistence: {storage: 20Gi}}}
    outcome: stalls
    scan_finds_it: true
    way_out: [revert]
    keeps_pods: true
  - name: grown-until-the-class-expands
    before: {spec: {persistence: {storageClassName: fixed-for-now}}}
    edit: {spec: {persistence: {storage: 20Gi}}}
    outcome: stalls
    scan_finds_it: true
    way_out:
      - kubectl: >-
          patch storageclass fixed-for-now --patch '{"allowVolumeExpansion": true}'
      - kubectl: wait pvc --all --for=jsonpath='{.status.capacity.storage}'=20Gi --timeout=3m
  - name: shrunk
    edit: {spec: {persistence: {storage: 5Gi}}}
    outcome: stalls
    scan_finds_it: true
    way_out: [revert]
    keeps_pods: true
  - name: shrunk-with-a-new-set
    edit: {spec: {persistence: {storage: 5Gi}}}
    outcome: stalls
    scan_finds_it: true
    way_out:
      - kubectl: delete statefulset queue-server --cascade=orphan
    keeps_pods: true
  - name: class-changed
    edit: {spec: {persistence: {storageClassName: other}}}
    outcome: ignored
    way_out: [revert]
  - name: class-changed-and-grown
    edit: {spec: {persistence: {storage: 20Gi, storageClassName: other}}}
    outcome: ignored
    way_out:
      - {spec: {persistence: {storageClassName: expands}}}
  - name: made-ephemeral
    edit: {spec: {persistence: {storage: "0"}}}
    outcome: stalls
    scan_finds_it: true
    way_out: [revert]
  - name: made-persistent
    before: {spec: {persistence: {storage: "0"}}}
    edit: {spec: {persistence: {storage: 10Gi}}}
    outcome: stalls
    scan_finds_it: true
    way_out: [revert]
  - name: made-persistent-with-a-new-set
    before: {spec: {persistence: {storage: "0"}}}
    edit: {spec: {persistence: {storage: 10Gi}}}
    outcome: stalls
    scan_finds_it: true
    way_out:
      - kubectl: delete statefulset queue-server
  # The CRD's default of 10Gi fills in.
  - name: persistence-removed
    before: {spec: {persistence: {storage: 20Gi}}}
    edit: {spec: {persistence: null}}
    outcome: stalls
    scan_finds_it: true
    way_out: [revert]

  - name: scaled-up
    edit: {spec: {replicas: 5}}
    outcome: handled
  - name: scaled-down
    edit: {spec: {replicas: 1}}
    outcome: stalls
    scan_finds_it: true
    way_out: [revert]
    keeps_pods: true
  - name: scaled-down-by-hand
    edit: {spec: {replicas: 1}}
    outcome: stalls
    scan_finds_it: true
    way_out:
      - kubectl: scale statefulset queue-server --replicas=1
  - name: scaled-to-zero
    edit: {spec: {replicas: 0}}
    outcome: strands
    model: handled # The PVCs wait for the replicas to come back.
    way_out: [revert]
  - name: scaled-to-zero-and-not-retained
    before:
      spec: {override: {statefulSet: {spec: {persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}}}}}
    edit: {spec: {replicas: 0}}
    outcome: strands
    model: handled # The PVCs wait for the replicas to come back.
  - name: back-from-zero
    before: {spec: {replicas: 0}}
    created_with: {spec: {replicas: 3}}
    edit: {spec: {replicas: 3}}
    outcome: handled
  - name: back-from-zero-to-fewer
    before: {spec: {replicas: 0}}
    created_with: {spec: {replicas: 3}}
    edit: {spec: {replicas: 1}}
    outcome: stalls
    stored: &had-three {metadata: {annotations: {rabbitmq.com/before-zero-replicas-configured: "3"}}}
    way_out:
      - {spec: {replicas: 3}}
  - name: back-from-zero-to-more
    before: {spec: {replicas: 0}}
    created_with: {spec: {replicas: 3}}
    edit: {spec: {replicas: 5}}
    outcome: stalls
    stored: *had-three
    way_out:
      - {spec: {replicas: 3}}
      - {spec: {replicas: 5}}

  # The PVCs grow, but the StatefulSet is made again with the size in `persistence`, and then cannot be updated.
  - name: template-grown
    before: &template
      spec:
        override:
          statefulSet:
            spec:
              volumeClaimTemplates:
                - metadata: {name: persistence}
                  spec:
                    accessModes: [ReadWriteOnce]
                    storageClassName: expands
                    resources: {requests: {storage: 10Gi}}
    edit: &grown-template
      spec:
        override:
          statefulSet:
            spec:
              volumeClaimTemplates:
                - metadata: {name: persistence}
                  spec:
                    accessModes: [ReadWriteOnce]
                    storageClassName: expands
                    resources: {requests: {storage: 20Gi}}
    outcome: stalls
    scan_finds_it: true
    # Deleting the StatefulSet is not enough: at times the next one gets that size too.
    way_out:
      - {spec: {persistence: {storage: 20Gi}}}
      - kubectl: delete statefulset queue-server --cascade=orphan
    keeps_pods: true
  - name: template-and-persistence-grown
    before: *template
    edit:
      spec:
        persistence: {storage: 20Gi}
        override:
          statefulSet:
            spec:
              volumeClaimTemplates:
                - metadata: {name: persistence}
                  spec:
                    accessModes: [ReadWriteOnce]
                    storageClassName: expands
                    resources: {requests: {storage: 20Gi}}
    outcome: handled
  - name: template-shrunk
    before: *grown-template
    edit: *template
    outcome: stalls
    scan_finds_it: true
    way_out: [revert]
  - name: template-class-changed
    before: *template
    edit:
      spec:
        override:
          statefulSet:
            spec:
              volumeClaimTemplates:
                - metadata: {name: persistence}
                  spec:
                    accessModes: [ReadWriteOnce]
                    storageClassName: other
                    resources: {requests: {storage: 10Gi}}
    outcome: stalls
    scan_finds_it: true
    way_out:
      - kubectl: delete statefulset queue-server --cascade=orphan
  - name: template-access-mode-changed
    before: *template
    edit:
      spec:
        override:
          statefulSet:
            spec:
              volumeClaimTemplates:
                - metadata: {name: persistence}
                  spec:
                    accessModes: [ReadWriteMany]
                    storageClassName: expands
                    resources: {requests: {storage: 10Gi}}
    outcome: stalls
    way_out: [revert]
  - name: template-renamed
    before: *template
    edit:
      spec:
        override:
          statefulSet:
            spec:
              volumeClaimTemplates:
                - metadata: {name: data}
                  spec:
                    accessModes: [ReadWriteOnce]
                    storageClassName: expands
                    resources: {requests: {storage: 10Gi}}
    outcome: stalls
    scan_finds_it: true
    way_out: [revert]
  - name: template-added
    before: *template
    edit: &two-templates
      spec:
        override:
          statefulSet:
            spec:
              volumeClaimTemplates:
                - metadata: {name: persistence}
                  spec:
                    accessModes: [ReadWriteOnce]
                    storageClassName: expands
                    resources: {requests: {storage: 10Gi}}
                - metadata: {name: wal}
                  spec:
                    accessModes: [ReadWriteOnce]
                    storageClassName: expands
                    resources: {requests: {storage: 10Gi}}
    outcome: stalls
    scan_finds_it: true
    way_out:
      - kubectl: delete statefulset queue-server --cascade=orphan
  - name: template-removed
    before: *two-templates
    edit: *template
    outcome: stalls
    way_out: [revert]
  - name: second-template-grown
    before: *two-templates
    edit:
      spec:
        override:
          statefulSet:
            spec:
              volumeClaimTemplates:
                - metadata: {name: persistence}
                  spec:
                    accessModes: [ReadWriteOnce]
                    storageClassName: expands
                    resources: {requests: {storage: 10Gi}}
                - metadata: {name: wal}
                  spec:
                    accessModes: [ReadWriteOnce]
                    storageClassName: expands
                    resources: {requests: {storage: 20Gi}}
    outcome: stalls
    scan_finds_it: true
    way_out:
      - kubectl: >-
          patch pvc wal-queue-server-0 wal-queue-server-1 wal-queue-server-2
          --patch '{"spec": {"resources": {"requests": {"storage": "20Gi"}}}}'
      - kubectl: delete statefulset queue-server --cascade=orphan
    keeps_pods: true
  - name: override-added
    edit: *template
    outcome: stalls
    way_out:
      - kubectl: delete statefulset queue-server --cascade=orphan
  - name: override-removed
    before: *template
    edit: {spec: {override: null}}
    outcome: handled
  # The template wins, so the PVCs stay as they are.
  - name: grown-beside-a-template
    before: *template
    edit: {spec: {persistence: {storage: 20Gi}}}
    outcome: handled
    model: ignored # The size in `persistence` has no effect.
  # The StatefulSet is not replaced for it.
  - name: service-name-changed
    edit: {spec: {override: {statefulSet: {spec: {serviceName: other}}}}}
    outcome: handled

  # The resource itself owns the PVCs, so the StatefulSet's retention policy has no say.
  - name: deleted
    edit: delete
    outcome: deletes
  - name: deleted-and-retained
    before: &retained
      spec: {override: {statefulSet: {spec: {persistentVolumeClaimRetentionPolicy: {whenDeleted: Retain}}}}}
    edit: delete
    outcome: deletes
  - name: deleted-and-retained-since-an-edit
    before: *retained
    created_with: {spec: {override: null}}
    edit: delete
    outcome: deletes
  - name: deleted-with-a-template
    before: *template
    edit: delete
    outcome: deletes
  - name: deleted-and-retained-with-a-template
    before:
      spec:
        override:
          statefulSet:
            spec:
              persistentVolumeClaimRetentionPolicy: {whenDeleted: Retain}
              volumeClaimTemplates:
                - metadata: {name: persistence}
                  spec:
                    accessModes: [ReadWriteOnce]
                    storageClassName: expands
                    resources: {requests: {storage: 10Gi}}
    edit: delete
    outcome: deletes
  - name: recreated
    edit: recreate
    outcome: deletes
  - name: recreated-and-retained
    before: *retained
    edit: recreate
    outcome: deletes
