# With the old values the new chart drops a PVC, and has an edit that the API server refuses. Helm then prunes nothing.
trees: [chart, helm-release]
commits:
  - cluster/shop.yaml: {merge: {spec: {values: {db: {enabled: true}}}}}
  - cluster/shop.yaml: {merge: {spec: {values: {keep: true, db: {service: db}}}}}
    shop/Chart.yaml: {merge: {version: 2.0.0}}
    shop/values.yaml: {merge: {db: {service: other}}}
    shop/templates/claim.yaml: {replace: {web.persistence.enabled: keep}}
root_is_late: true

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data-shop-db-0: kept
      SCENARIO/shop-data: kept
