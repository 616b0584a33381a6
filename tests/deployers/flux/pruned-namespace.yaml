# The PVCs go with their namespace, whatever their markers.
trees: [db]
commits:
  - cluster/shop.yaml: {merge: {spec: {prune: false}}}
  - {cluster/namespace.yaml: null, cluster/shop.yaml: null}
finds: owner-deletes-claims

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data-db-0: lost
