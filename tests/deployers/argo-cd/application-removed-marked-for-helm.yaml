# Helm's marker does.
trees: [web]
commits:
  - apps/shop.yaml: {merge: {metadata: {finalizers: [resources-finalizer.argocd.argoproj.io]}}}
    shop/claim.yaml: {merge: {metadata: {annotations: {helm.sh/resource-policy: keep}}}}
  - apps/shop.yaml: null

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data: unused
