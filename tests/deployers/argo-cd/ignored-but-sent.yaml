# Without RespectIgnoreDifferences, any sync sends it.
trees: [db]
commits:
  - apps/shop.yaml:
      merge: {spec: {ignoreDifferences: [{group: apps, kind: StatefulSet, jsonPointers: [/spec/volumeClaimTemplates]}]}}
  - shop/db.yaml: {replace: {2Gi: 4Gi, "16.3": "16.4"}}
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
    images:
      "postgres:16.3": postgres:16.4
