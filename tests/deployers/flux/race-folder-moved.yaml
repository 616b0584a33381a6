# The old path is gone, so the state in between does not build.
trees: [web]
commits:
  - {}
  - cluster/shop.yaml: {merge: {spec: {path: ./store}}}
    store: {from: shop}
    shop: null
root_is_late: true

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data: kept
