# A PVC cannot shrink.
trees: [web]
commits:
  - {}
  - shop/claim.yaml: {replace: {2Gi: 1Gi}}
finds: resize-shrink

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: fails
    data:
      SCENARIO/data: kept
