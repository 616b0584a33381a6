# An upgrade that is refused.
trees: [chart, helm-release]
commits:
  - shop/values.yaml: {merge: {db: {enabled: true}}}
  - cluster/shop.yaml: {merge: {spec: {values: {db: {service: db-headless}}}}}
finds: frozen-field-changed
fix: {steps: [printed, change]}

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: fails
    data:
      SCENARIO/data-shop-db-0: kept
      SCENARIO/shop-data: kept
  fixed:
    deploy: done
    data:
      SCENARIO/data-shop-db-0: kept
      SCENARIO/shop-data: kept
