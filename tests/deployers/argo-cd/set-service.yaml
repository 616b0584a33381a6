# A StatefulSet's serviceName is immutable.
trees: [db]
commits:
  - {}
  - shop/db.yaml: {merge: {spec: {serviceName: db-headless}}}
finds: frozen-field-changed
fix: {says: once the change is in Git, steps: [change, printed, run: argocd app sync SCENARIO]}

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: fails
    data:
      SCENARIO/data-db-0: kept
  fixed:
    deploy: done
    data:
      SCENARIO/data-db-0: kept
