# The claims of replicas that were scaled down grow too.
rule: frozen-field-changed
clients: [helm3, helm4, kubectl]
acts:
  - deploy: [set]
  - deploy: [[set, {spec.replicas: 1}]]
  - follow:
      render: [[set, template-grown]]
      steps: [GrowClaim, OrphanSet]
      clears: true
  - finish
  - run: kubectl wait pvc --all --for=jsonpath='{.status.capacity.storage}'=20Gi --timeout=3m
