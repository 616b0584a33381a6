# Pruning is turned off by the commit that drops the PVC. The new files are applied under the old spec first.
trees: [web, db]
commits:
  - {}
  - cluster/shop.yaml: {merge: {spec: {prune: false}}}
    shop/claim.yaml: null
    shop/web.yaml: null
root_is_late: true
finds: claim-removed
fix:
  steps:
    - commit: {cluster/shop.yaml: {merge: {spec: {prune: false}}}}
    - change

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data: lost
      SCENARIO/data-db-0: kept
  fixed:
    deploy: done
    data:
      SCENARIO/data: kept
      SCENARIO/data-db-0: kept
