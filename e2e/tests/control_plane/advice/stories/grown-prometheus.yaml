# No operator runs here. The set stands in for the one that it makes.
rule: operator-recreates
clients: [kubectl]
acts:
  - deploy:
      - - set
        - metadata.name: prometheus-k8s
          spec.volumeClaimTemplates.0.metadata.name: &claims prometheus-k8s-db
          spec.template.spec.containers.0.volumeMounts.0.name: *claims
  - follow:
      from: [prometheus]
      render: [[prometheus, {spec.storage.volumeClaimTemplate.spec.resources.requests.storage: 20Gi}]]
      steps: [GrowClaim]
  - run: kubectl wait pvc --all --for=jsonpath='{.status.capacity.storage}'=20Gi --timeout=3m
