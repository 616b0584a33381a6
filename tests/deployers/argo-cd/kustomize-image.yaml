# An image in the Application is a new major version.
trees: [db]
commits:
  - shop/kustomization.yaml: "resources: [db.yaml]"
  - apps/shop.yaml: {merge: {spec: {source: {kustomize: {images: ["postgres:17.2"]}}}}}
finds: engine-step-fails

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data-db-0: kept
    images:
      "postgres:16.3": postgres:17.2
