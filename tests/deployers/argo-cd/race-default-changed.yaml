# The chart's default goes to PostgreSQL 17, and the same commit pins 16.
trees: [chart]
commits:
  - shop/values.yaml: {merge: {db: {enabled: true}}}
  - apps/shop.yaml: {merge: {spec: {source: {helm: {valuesObject: {db: {tag: "16.3"}}}}}}}
    shop/values.yaml: {merge: {db: {tag: "17.2"}}}
root_is_late: true
finds: engine-step-fails
fix:
  steps:
    - commit: {apps/shop.yaml: {merge: {spec: {source: {helm: {valuesObject: {db: {tag: "16.3"}}}}}}}}
    - change

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/SCENARIO-data: kept
      SCENARIO/data-SCENARIO-db-0: kept
    images:
      "postgres:16.3": postgres:17.2
  fixed:
    deploy: done
    data:
      SCENARIO/SCENARIO-data: kept
      SCENARIO/data-SCENARIO-db-0: kept
