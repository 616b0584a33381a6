# But a PVC's own option outranks it.
trees: [web, db]
commits:
  - apps/shop.yaml: {merge: {spec: {syncPolicy: {syncOptions: [CreateNamespace=true, Prune=false]}}}}
    shop/claim.yaml: {merge: {metadata: {annotations: {argocd.argoproj.io/sync-options: Prune=true}}}}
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
  - deploy: waits
    data:
      SCENARIO/data: lost
      SCENARIO/data-db-0: kept
  fixed:
    deploy: waits
    data:
      SCENARIO/data: kept
      SCENARIO/data-db-0: kept
