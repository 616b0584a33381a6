# A forced StatefulSet is made again, on its PVCs.
trees: [db]
commits:
  - shop/db.yaml: {merge: {metadata: {annotations: {argocd.argoproj.io/sync-options: "Force=true,Replace=true"}}}}
  - shop/db.yaml: {merge: {spec: {serviceName: db-headless}}}

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data-db-0: kept
