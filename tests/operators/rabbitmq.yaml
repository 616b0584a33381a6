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
  - name: grown
    edit: {spec: {persistence: {storage: 20Gi}}}
    outcome: handled
  - name: grown-on-fixed-class
    before: {spec: {persistence: {storageClassName: fixed}}}
    edit: {spec: {persistence: {storage: 20Gi}}}
    outcome: stalls
    way_out: [revert]
  - name: shrunk
    edit: {spec: {persistence: {storage: 5Gi}}}
    outcome: stalls
    way_out: [revert]
