# The PVC moves to a Kustomization that the same commit adds.
trees: [web]
commits:
  - {}
  - cluster/storage.yaml: {from: cluster/shop.yaml, merge: {metadata: {name: SCENARIO-storage}, spec: {path: ./storage}}}
    storage/claim.yaml: {from: shop/claim.yaml}
    shop/claim.yaml: null
root_is_late: true
finds: claim-removed
fix: {steps: [printed, change]}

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
      SCENARIO/data: kept
