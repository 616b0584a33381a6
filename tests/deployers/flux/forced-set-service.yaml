# A forced StatefulSet is made again, on its PVCs.
trees: [db]
commits:
  - cluster/shop.yaml: {merge: {spec: {force: true}}}
  - shop/db.yaml: {merge: {spec: {serviceName: db-headless}}}

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data-db-0: kept
