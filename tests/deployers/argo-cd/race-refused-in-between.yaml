# The state in between is refused, and the next sync mends that.
trees: [chart]
commits:
  - shop/values.yaml: {merge: {db: {enabled: true}}}
  - apps/shop.yaml: {merge: {spec: {source: {helm: {valuesObject: {db: {service: db}}}}}}}
    shop/values.yaml: {merge: {db: {service: db-headless}}}
root_is_late: true

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/SCENARIO-data: kept
      SCENARIO/data-SCENARIO-db-0: kept
