# Delete=false does not stop a prune.
trees: [web, db]
commits:
  - shop/claim.yaml: {merge: {metadata: {annotations: {argocd.argoproj.io/sync-options: Delete=false}}}}
  - {shop/claim.yaml: null, shop/web.yaml: null}
finds: claim-removed
fix:
  says: Prune=false,Delete=false
  steps:
    - commit:
        shop/claim.yaml: {merge: {metadata: {annotations: {argocd.argoproj.io/sync-options: "Prune=false,Delete=false"}}}}
    - change

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data: lost
      SCENARIO/data-db-0: kept
  fixed:
    deploy: waits
    data:
      SCENARIO/data: unused
      SCENARIO/data-db-0: kept
