# So is a new name in Chart.yaml.
trees: [chart, helm-release]
commits:
  - {}
  - shop/Chart.yaml: {merge: {name: store, version: 2.0.0}}
finds: owner-deletes-claims

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/shop-data: lost
