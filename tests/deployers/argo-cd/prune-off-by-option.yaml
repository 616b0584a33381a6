# The Application's sync option protects all its objects.
trees: [web, db]
commits:
  - apps/shop.yaml: {merge: {spec: {syncPolicy: {syncOptions: [CreateNamespace=true, Prune=false]}}}}
  - {shop/claim.yaml: null, shop/web.yaml: null}

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: waits
    data:
      SCENARIO/data: kept
      SCENARIO/data-db-0: kept
