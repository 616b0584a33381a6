# A prune that orphans spares the PVCs that a retention policy would delete.
trees: [web, db]
commits:
  - apps/shop.yaml: {merge: {spec: {syncPolicy: {syncOptions: [CreateNamespace=true, PrunePropagationPolicy=orphan]}}}}
    shop/db.yaml: {merge: {spec: {persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}}}}
  - shop/db.yaml: null

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data: kept
      SCENARIO/data-db-0: kept
