# Nor change its class.
trees: [web]
commits:
  - {}
  - shop/claim.yaml: {replace: {growable: fixed}}
finds: frozen-field-changed

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: fails
    data:
      SCENARIO/data: kept
