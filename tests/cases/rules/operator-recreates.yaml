policy: recreate-loop

requests:
  - name: a larger template
    old: prometheus
    new: &grown
      spec.storage.volumeClaimTemplate.spec.resources.requests.storage: 20Gi
    expect: warn
    says:
      - delete all its pods
      - pvc prometheus-k8s-db-prometheus-k8s-0
      - pvc prometheus-k8s-db-prometheus-k8s-1
    never: [k8s-2, beginning]

  - name: shards and a named template
    old:
      - prometheus
      - spec.shards: 2
        spec.storage.volumeClaimTemplate.metadata.name: data
    new: *grown
    expect: warn
    says: [pvc data-prometheus-k8s-0, pvc data-prometheus-k8s-shard-1-1]

  - name: an agent
    old:
      - prometheus
      - apiVersion: monitoring.coreos.com/v1alpha1
        kind: PrometheusAgent
    new: *grown
    expect: warn
    says: [prom-agent-k8s-db-prom-agent-k8s-0]

  - name: an Alertmanager
    old:
      - prometheus
      - kind: Alertmanager
    new: *grown
    expect: warn
    says: [alertmanager-k8s-db-alertmanager-k8s-0]

  - name: a ThanosRuler
    old:
      - prometheus
      - kind: ThanosRuler
    new: *grown
    expect: warn
    says: [thanos-ruler-k8s-data-thanos-ruler-k8s-0]

  - name: another class
    old: prometheus
    new:
      spec.storage.volumeClaimTemplate.spec.storageClassName: fast
    expect: warn
    never: [patch pvc]

  - name: equal after defaulting
    old: prometheus
    new:
      spec.storage.volumeClaimTemplate.spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: 10240Mi
    expect: allow

  - name: another edit
    old: prometheus
    new:
      spec.replicas: 3
    expect: allow

  - name: paused
    old: prometheus
    new:
      - *grown
      - spec.paused: true
    expect: allow

upgrades:
  - name: twenty claims
    old:
      - prometheus
      - spec.replicas: 20
    new: *grown
    expect: warning
    says: [k8s-19]
    never: [beginning]

  - name: more than are printed
    old:
      - prometheus
      - spec.replicas: 21
    new: *grown
    expect: warning
    says: [beginning]
    never: [k8s-20]
