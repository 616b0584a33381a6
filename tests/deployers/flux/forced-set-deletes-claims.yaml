# Unless its retention policy takes them along.
trees: [db]
commits:
  - cluster/shop.yaml: {merge: {spec: {force: true}}}
    shop/db.yaml: {merge: {spec: {persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}}}}
  - shop/db.yaml: {merge: {spec: {serviceName: db-headless}}}
finds: retention-deletes-claims

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data-db-0: lost
