# The Application would leave its objects, but first it prunes the PVC whose manifest went with it.
trees: [web, db]
commits:
  - {}
  - {apps/shop.yaml: null, shop/claim.yaml: null, shop/web.yaml: null}
root_is_late: true
finds: claim-removed
fix:
  says: syncPolicy.automated
  steps:
    - commit: {apps/shop.yaml: {merge: {spec: {syncPolicy: {automated: null}}}}}
    - change

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data: lost
      SCENARIO/data-db-0: kept
  fixed:
    deploy: done
    data:
      SCENARIO/data: kept
      SCENARIO/data-db-0: kept
