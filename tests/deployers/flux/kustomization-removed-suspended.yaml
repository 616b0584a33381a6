# One that is suspended deletes nothing.
trees: [web]
commits:
  - {}
  - cluster/shop.yaml: {merge: {spec: {suspend: true}}}
  - cluster/shop.yaml: null

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: waits
    data:
      SCENARIO/data: kept
  - deploy: done
    data:
      SCENARIO/data: kept
