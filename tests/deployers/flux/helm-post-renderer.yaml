# A post-renderer's image is a new major version.
trees: [chart, helm-release]
commits:
  - shop/values.yaml: {merge: {db: {enabled: true}}}
  - cluster/shop.yaml: {merge: {spec: {postRenderers: [{kustomize: {images: [{name: postgres, newTag: "17.2"}]}}]}}}
finds: engine-step-fails

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data-shop-db-0: kept
      SCENARIO/shop-data: kept
    images:
      "postgres:16.3": postgres:17.2
