# Created anew from this manifest, the set would have one replica and delete the other claim.
rule: frozen-field-changed
clients: [helm3, helm4, kubectl]
acts:
  - deploy: [&unscaled [set, goes-when-scaled, {spec.replicas: null}]]
  - run: kubectl scale statefulset db --replicas=2
  - deploy: [*unscaled]
  - follow:
      render: [[*unscaled, template-grown]]
      steps: []
      says: "replicas: 2"
  - deploy: [[set, goes-when-scaled]]
  - follow:
      render: [[set, goes-when-scaled, template-grown]]
      steps: [GrowClaim, OrphanSet]
      clears: true
  - finish
  - run: kubectl wait pvc --all --for=jsonpath='{.status.capacity.storage}'=20Gi --timeout=3m
