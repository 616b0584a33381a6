# A Kustomization that depends on its parent waits until that has the commit.
trees: [web, db]
commits:
  - cluster/shop.yaml: {merge: {spec: {dependsOn: [{name: SCENARIO-root}]}}}
  - cluster/shop.yaml: {merge: {spec: {prune: false}}}
    shop/claim.yaml: null
    shop/web.yaml: null
root_is_late: true

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data: kept
      SCENARIO/data-db-0: kept
