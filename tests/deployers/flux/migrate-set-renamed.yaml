# migrate moves the volumes to a renamed StatefulSet.
trees: [db]
commits:
  - {}
  - shop/db.yaml: {merge: {metadata: {name: postgres}}}
finds: claims-stranded
fix: {steps: [migrate]}

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data-db-0: unused
      SCENARIO/data-postgres-0: new
  fixed:
    deploy: done
    data:
      SCENARIO/data-db-0: kept
