# The Kustomization's image is a new major version.
trees: [db]
commits:
  - {}
  - cluster/shop.yaml: {merge: {spec: {images: [{name: postgres, newTag: "17.2"}]}}}
finds: engine-step-fails

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data-db-0: kept
    images:
      "postgres:16.3": postgres:17.2
