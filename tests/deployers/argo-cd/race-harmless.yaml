# The chart and the Application's values change together, and the state in between is sound.
trees: [chart]
commits:
  - {}
  - apps/shop.yaml: {merge: {spec: {source: {helm: {valuesObject: {web: {persistence: {size: 4Gi}}}}}}}}
    shop/values.yaml: {merge: {web: {tag: "1.1"}}}
root_is_late: true

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/SCENARIO-data: kept
    images:
      "example.com/web:1.0": example.com/web:1.1
