# A major version does not.
trees: [db]
commits:
  - {}
  - shop/db.yaml: {replace: {"16.3": "17.2"}}
finds: engine-step-fails

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data-db-0: kept
    images:
      "postgres:16.3": postgres:17.2
