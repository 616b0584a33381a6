# Pruning is turned off by the commit that drops the PVC.
trees: [web, db]
commits:
  - {}
  - apps/shop.yaml: {merge: {spec: {syncPolicy: {automated: {prune: false}}}}}
    shop/claim.yaml: null
    shop/web.yaml: null
root_is_late: true
finds: claim-removed
fix:
  steps:
    - commit: {apps/shop.yaml: {merge: {spec: {syncPolicy: {automated: {prune: false}}}}}}
    - change

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data: lost
      SCENARIO/data-db-0: kept
  fixed:
    deploy: waits
    data:
      SCENARIO/data: kept
      SCENARIO/data-db-0: kept
