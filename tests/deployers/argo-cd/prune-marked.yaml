# The PVC was marked to stay.
trees: [web, db]
commits:
  - {}
  - shop/claim.yaml: {merge: {metadata: {annotations: {argocd.argoproj.io/sync-options: "Prune=false,Delete=false"}}}}
  - {shop/claim.yaml: null, shop/web.yaml: null}

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data: kept
      SCENARIO/data-db-0: kept
  - deploy: waits
    data:
      SCENARIO/data: unused
      SCENARIO/data-db-0: kept
