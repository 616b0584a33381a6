# A HelmRelease that is removed is uninstalled.
trees: [chart, helm-release]
commits:
  - {}
  - cluster/shop.yaml: null
finds: owner-deletes-claims
fix:
  says: "helm.sh/resource-policy: keep"
  steps:
    - commit: {cluster/shop.yaml: {merge: {spec: {values: {web: {persistence: {annotations: {helm.sh/resource-policy: keep}}}}}}}}
    - change

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/shop-data: lost
  fixed:
    deploy: done
    data:
      SCENARIO/shop-data: unused
