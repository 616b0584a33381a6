# Flux takes over a PVC that used to be a hook, as Helm alone would not.
trees: [chart, helm-release]
commits:
  - shop/values.yaml: {merge: {web: {persistence: {annotations: {helm.sh/hook: pre-install}}}}}
  - shop/Chart.yaml: {merge: {version: 1.1.0}}
    shop/values.yaml: {merge: {web: {persistence: {annotations: {helm.sh/hook: null}}}}}

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/shop-data: kept
