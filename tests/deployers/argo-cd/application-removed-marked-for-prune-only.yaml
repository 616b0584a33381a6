# Prune=false does not stop that deletion.
trees: [web]
commits:
  - apps/shop.yaml: {merge: {metadata: {finalizers: [resources-finalizer.argocd.argoproj.io]}}}
    shop/claim.yaml: {merge: {metadata: {annotations: {argocd.argoproj.io/sync-options: Prune=false}}}}
  - apps/shop.yaml: null
finds: owner-deletes-claims

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data: lost
