# Scaled to 0, a StatefulSet with this retention policy loses its PVCs.
trees: [db]
commits:
  - shop/db.yaml: {merge: {spec: {persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}}}}
  - shop/db.yaml: {merge: {spec: {replicas: 0}}}
finds: retention-deletes-claims
fix:
  says: set whenScaled to Retain in the manifest
  steps:
    - commit: {shop/db.yaml: {merge: {spec: {replicas: 0, persistentVolumeClaimRetentionPolicy: {whenScaled: Retain}}}}}

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data-db-0: lost
  fixed:
    deploy: done
    data:
      SCENARIO/data-db-0: unused
