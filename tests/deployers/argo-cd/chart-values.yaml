# The Application's values turn persistence off.
trees: [chart]
commits:
  - {}
  - apps/shop.yaml: {merge: {spec: {source: {helm: {valuesObject: {web: {persistence: {enabled: false}}}}}}}}
finds: claim-removed
fix: {steps: [printed, change]}

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/SCENARIO-data: lost
  fixed:
    deploy: waits
    data:
      SCENARIO/SCENARIO-data: unused
