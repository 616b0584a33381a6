# A value that is dropped goes back to the chart's default.
trees: [chart, helm-release]
commits:
  - cluster/shop.yaml: {merge: {spec: {values: {db: {enabled: true, tag: "16.3"}}}}}
    shop/values.yaml: {merge: {db: {tag: "17.2"}}}
  - cluster/shop.yaml: {merge: {spec: {values: {db: {tag: null}}}}}
finds: engine-step-fails

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data-shop-db-0: kept
      SCENARIO/shop-data: kept
    images:
      "postgres:16.3": postgres:17.2
