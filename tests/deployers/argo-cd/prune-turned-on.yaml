# Pruning is turned on by the commit that drops the PVC.
trees: [web, db]
commits:
  - apps/shop.yaml: {merge: {spec: {syncPolicy: {automated: {prune: false}}}}}
  - apps/shop.yaml: {merge: {spec: {syncPolicy: {automated: {prune: true}}}}}
    shop/claim.yaml: null
    shop/web.yaml: null
finds: claim-removed
fix: {steps: [printed, change]}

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
      SCENARIO/data: unused
      SCENARIO/data-db-0: kept
