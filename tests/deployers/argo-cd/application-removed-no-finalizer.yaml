# Without it, they stay.
trees: [web]
commits:
  - {}
  - apps/shop.yaml: null

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data: kept
