# A StatefulSet's PVCs are not the Application's.
trees: [db]
commits:
  - apps/shop.yaml: {merge: {metadata: {finalizers: [resources-finalizer.argocd.argoproj.io]}}}
  - apps/shop.yaml: null

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data-db-0: unused
