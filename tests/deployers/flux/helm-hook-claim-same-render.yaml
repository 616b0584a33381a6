# A value that no template reads still causes an upgrade, and so the hook runs.
trees: [chart, helm-release]
commits:
  - shop/values.yaml: {merge: {web: {persistence: {annotations: {helm.sh/hook: "pre-install,pre-upgrade"}}}}}
  - cluster/shop.yaml: {merge: {spec: {values: {unused: true}}}}
finds: hook-claim-recreated
fix:
  steps:
    - printed
    - commit:
        shop/Chart.yaml: {merge: {version: 1.1.0}}
        shop/values.yaml: {merge: {web: {persistence: {annotations: {helm.sh/hook: null}}}}}
    - change

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: hangs
    data:
      SCENARIO/shop-data: lost
  fixed:
    deploy: done
    data:
      SCENARIO/shop-data: kept
