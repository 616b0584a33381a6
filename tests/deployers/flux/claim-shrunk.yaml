# A PVC cannot shrink.
trees: [web]
commits:
  - {}
  - shop/claim.yaml: {replace: {2Gi: 1Gi}}
finds: resize-shrink

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: fails
    data:
      SCENARIO/data: kept
