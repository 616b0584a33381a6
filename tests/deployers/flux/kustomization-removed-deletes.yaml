# The policy outranks prune: false too.
trees: [web]
commits:
  - cluster/shop.yaml: {merge: {spec: {prune: false, deletionPolicy: Delete}}}
  - cluster/shop.yaml: null
finds: owner-deletes-claims

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data: lost
