# An orphan delete must also free the claims that the set owns.
rule: frozen-field-changed
clients: [helm4]
acts:
  - deploy: [[set, goes-when-deleted]]
  - heed:
      request: [[set, goes-when-deleted, template-grown]]
      steps: [GrowClaim, OrphanSet]
  - deploy: [[set, goes-when-deleted, template-grown]]
  - run: kubectl wait pvc --all --for=jsonpath='{.status.capacity.storage}'=20Gi --timeout=3m
