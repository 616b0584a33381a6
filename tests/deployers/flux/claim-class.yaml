# Nor change its class.
trees: [web]
commits:
  - {}
  - shop/claim.yaml: {replace: {growable: fixed}}
finds: frozen-field-changed

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: fails
    data:
      SCENARIO/data: kept
