# And by one that goes through a list.
trees: [db]
commits:
  - apps/shop.yaml:
      merge:
        spec:
          ignoreDifferences: [{group: apps, kind: StatefulSet, jqPathExpressions: [".spec.volumeClaimTemplates[]?.spec.resources"]}]
          syncPolicy: {syncOptions: [CreateNamespace=true, RespectIgnoreDifferences=true]}
  - shop/db.yaml: {replace: {2Gi: 4Gi, "16.3": "16.4"}}

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: waits
    data:
      SCENARIO/data-db-0: kept
    images:
      "postgres:16.3": postgres:16.4
