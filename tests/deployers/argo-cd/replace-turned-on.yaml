# Replace=true is turned on over a bound PVC.
trees: [web]
commits:
  - {}
  - apps/shop.yaml: {merge: {spec: {syncPolicy: {syncOptions: [CreateNamespace=true, Replace=true]}}}}
finds: frozen-field-changed
stricter: Nothing is synced yet, but every later sync fails, as in replace-all-image.

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data: kept
