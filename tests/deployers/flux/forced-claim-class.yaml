# Force deletes a PVC whose edit is refused.
trees: [web]
commits:
  - cluster/shop.yaml: {merge: {spec: {force: true}}}
  - shop/claim.yaml: {replace: {growable: fixed}}
finds: claim-removed

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: hangs
    data:
      SCENARIO/data: lost
