# A new place for Helm's records is an uninstall and an install.
trees: [chart, helm-release]
commits:
  - cluster/namespace-2.yaml: {from: cluster/namespace.yaml, merge: {metadata: {name: SCENARIO-2}}}
  - cluster/shop.yaml: {merge: {spec: {storageNamespace: SCENARIO-2}}}
finds: owner-deletes-claims

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/shop-data: lost
