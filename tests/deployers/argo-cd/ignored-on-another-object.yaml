# The entry names another StatefulSet.
trees: [db]
commits:
  - apps/shop.yaml:
      merge:
        spec:
          ignoreDifferences: [{group: apps, kind: StatefulSet, name: cache, jsonPointers: [/spec/serviceName]}]
          syncPolicy: {syncOptions: [CreateNamespace=true, RespectIgnoreDifferences=true]}
  - shop/db.yaml: {merge: {spec: {serviceName: db-headless}}}
finds: frozen-field-changed
fix: {steps: [change, printed, run: argocd app sync SCENARIO]}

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
