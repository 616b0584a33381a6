# With no retries it does neither.
trees: [chart, helm-release]
commits:
  - cluster/shop.yaml: {merge: {spec: {upgrade: {remediation: {strategy: uninstall}}}}}
  - cluster/shop.yaml: {merge: {spec: {values: {web: {persistence: {size: 1Gi}}}}}}
finds: resize-shrink

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: fails
    data:
      SCENARIO/shop-data: kept
