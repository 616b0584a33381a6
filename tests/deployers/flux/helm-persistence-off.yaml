# Its values turn persistence off.
trees: [chart, helm-release]
commits:
  - {}
  - cluster/shop.yaml: {merge: {spec: {values: {web: {persistence: {enabled: false}}}}}}
finds: claim-removed
fix: {steps: [printed, change]}

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/shop-data: lost
  fixed:
    deploy: done
    data:
      SCENARIO/shop-data: unused
