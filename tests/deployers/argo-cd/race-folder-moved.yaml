# The old path is gone, so the state in between does not render.
trees: [web]
commits:
  - {}
  - apps/shop.yaml: {merge: {spec: {source: {path: store}}}}
    store: {from: shop}
    shop: null
root_is_late: true

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data: kept
