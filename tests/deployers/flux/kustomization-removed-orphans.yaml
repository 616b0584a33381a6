# Unless its policy says otherwise.
trees: [web]
commits:
  - cluster/shop.yaml: {merge: {spec: {deletionPolicy: Orphan}}}
  - cluster/shop.yaml: null

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data: kept
