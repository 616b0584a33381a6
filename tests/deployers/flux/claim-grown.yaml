# A PVC grows on a class that allows it.
trees: [web]
commits:
  - {}
  - shop/claim.yaml: {replace: {2Gi: 4Gi}}

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data: kept
