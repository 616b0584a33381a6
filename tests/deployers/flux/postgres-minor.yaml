# A minor version opens the same data.
trees: [db]
commits:
  - {}
  - shop/db.yaml: {replace: {"16.3": "16.4"}}

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data-db-0: kept
    images:
      "postgres:16.3": postgres:16.4
