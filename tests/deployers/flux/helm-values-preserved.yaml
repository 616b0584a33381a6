# Unless the upgrade preserves values.
trees: [chart, helm-release]
commits:
  - cluster/shop.yaml: {merge: {spec: {upgrade: {preserveValues: true}, values: {db: {enabled: true, tag: "16.3"}}}}}
    shop/values.yaml: {merge: {db: {tag: "17.2"}}}
  - cluster/shop.yaml: {merge: {spec: {values: {db: {tag: null}}}}}

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data-shop-db-0: kept
      SCENARIO/shop-data: kept
