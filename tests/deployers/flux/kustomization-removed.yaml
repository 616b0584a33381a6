# A Kustomization that prunes takes its objects along.
trees: [web]
commits:
  - {}
  - cluster/shop.yaml: null
finds: owner-deletes-claims
fix:
  says: "kustomize.toolkit.fluxcd.io/prune: disabled"
  steps:
    - commit: {shop/claim.yaml: {merge: {metadata: {annotations: {kustomize.toolkit.fluxcd.io/prune: disabled}}}}}
    - change

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data: lost
  fixed:
    deploy: done
    data:
      SCENARIO/data: unused
