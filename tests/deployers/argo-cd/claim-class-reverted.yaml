# A refused edit is taken back.
trees: [web]
commits:
  - {}
  - shop/claim.yaml: {replace: {growable: fixed}}
  - shop/claim.yaml: {replace: {fixed: growable}}

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: fails
    data:
      SCENARIO/data: kept
  - deploy: done
    data:
      SCENARIO/data: kept
