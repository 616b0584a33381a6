# The files and the Kustomization change together, and the state in between is sound.
trees: [web]
commits:
  - {}
  - cluster/shop.yaml: {merge: {spec: {images: [{name: example.com/web, newTag: "1.1"}]}}}
    shop/claim.yaml: {replace: {2Gi: 4Gi}}
root_is_late: true

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data: kept
    images:
      "example.com/web:1.0": example.com/web:1.1
