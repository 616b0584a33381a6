# Replace=true sends a bound PVC without its volumeName.
trees: [web]
commits:
  - apps/shop.yaml: {merge: {spec: {syncPolicy: {syncOptions: [CreateNamespace=true, Replace=true]}}}}
  - shop/web.yaml: {replace: {"web:1.0": "web:1.1"}}
finds: frozen-field-changed
fix:
  says: Replace=true
  steps:
    - commit: {apps/shop.yaml: {merge: {spec: {syncPolicy: {syncOptions: [CreateNamespace=true]}}}}}
    - change

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: fails
    data:
      SCENARIO/data: kept
    images:
      "example.com/web:1.0": example.com/web:1.1
  fixed:
    deploy: done
    data:
      SCENARIO/data: kept
    images:
      "example.com/web:1.0": example.com/web:1.1
