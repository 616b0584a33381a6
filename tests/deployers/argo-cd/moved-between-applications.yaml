# The PVC moves to an Application that the same commit adds.
trees: [web]
commits:
  - {}
  - apps/storage.yaml: {from: apps/shop.yaml, merge: {metadata: {name: SCENARIO-storage}, spec: {source: {path: storage}}}}
    storage/claim.yaml: {from: shop/claim.yaml}
    shop/claim.yaml: null
root_is_late: true
finds: claim-removed
fix: {steps: [printed, change]}

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data: lost
  fixed:
    deploy: done
    data:
      SCENARIO/data: kept
