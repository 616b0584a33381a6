# With the whole folder gone, nothing renders.
trees: [web]
commits:
  - {}
  - {apps/shop.yaml: null, shop: null}
root_is_late: true

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data: kept
