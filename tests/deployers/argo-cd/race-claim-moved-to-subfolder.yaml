# The PVC moves to a folder that only the new spec reads.
trees: [web]
commits:
  - {}
  - apps/shop.yaml: {merge: {spec: {source: {directory: {recurse: true}}}}}
    shop/storage/claim.yaml: {from: shop/claim.yaml}
    shop/claim.yaml: null
root_is_late: true
finds: claim-removed
fix:
  steps:
    - commit: {apps/shop.yaml: {merge: {spec: {source: {directory: {recurse: true}}}}}}
    - change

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
