# The PVC was marked to stay.
trees: [chart, helm-release]
commits:
  - shop/values.yaml: {merge: {web: {persistence: {annotations: {helm.sh/resource-policy: keep}}}}}
  - cluster/shop.yaml: {merge: {spec: {values: {web: {persistence: {enabled: false}}}}}}
finds: data-not-persisted
stricter: The pod now writes to no volume, which shows only when it is replaced.

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/shop-data: unused
