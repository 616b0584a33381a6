# A second replica gets a PVC of its own.
trees: [db]
commits:
  - {}
  - shop/db.yaml: {merge: {spec: {replicas: 2}}}

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data-db-0: kept
      SCENARIO/data-db-1: new
