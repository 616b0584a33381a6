# The set is stopped for maintenance, and started again.
rule: retention-deletes-claims
clients: [helm3]
acts:
  - deploy: [[set, goes-when-scaled, protected]]
  - heed:
      request: kubectl scale statefulset db --replicas=0
      steps: [RetainClaims]
  - run: kubectl scale statefulset db --replicas=0 && kubectl wait pods --all --for=delete --timeout=3m
  - deploy: [[set, protected, {spec.persistentVolumeClaimRetentionPolicy.whenScaled: Retain}]]
