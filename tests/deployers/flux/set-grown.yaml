# So is the size in its template.
trees: [db]
commits:
  - {}
  - shop/db.yaml: {replace: {2Gi: 4Gi}}
finds: frozen-field-changed
fix: {steps: [change, printed]}

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: fails
    data:
      SCENARIO/data-db-0: kept
  fixed:
    deploy: done
    data:
      SCENARIO/data-db-0: kept
