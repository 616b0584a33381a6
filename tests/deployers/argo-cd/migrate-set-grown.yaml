# migrate grows the PVCs and recreates the StatefulSet.
trees: [db]
commits:
  - {}
  - shop/db.yaml: {replace: {2Gi: 4Gi}}
finds: frozen-field-changed
fix: {steps: [migrate]}

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: fails
    data:
      SCENARIO/data-db-0: kept
  fixed:
    deploy: waits
    data:
      SCENARIO/data-db-0: kept
