# With the finalizer, an Application takes its objects along.
trees: [web]
commits:
  - apps/shop.yaml: {merge: {metadata: {finalizers: [resources-finalizer.argocd.argoproj.io]}}}
  - apps/shop.yaml: null
finds: owner-deletes-claims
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
  fixed:
    deploy: done
    data:
      SCENARIO/data: unused
