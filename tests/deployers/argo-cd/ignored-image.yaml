# An ignored image is never sent, so PostgreSQL stays as it is.
trees: [db]
commits:
  - apps/shop.yaml:
      merge:
        spec:
          ignoreDifferences:
            - {group: apps, kind: StatefulSet, jqPathExpressions: ['.spec.template.spec.containers[] | select(.name == "db") | .image']}
          syncPolicy: {syncOptions: [CreateNamespace=true, RespectIgnoreDifferences=true]}
  - shop/db.yaml: {replace: {"16.3": "17.2", "metadata: {name: db}": "metadata: {name: db, labels: {tier: data}}"}}

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data-db-0: kept
