# A chart's edit with no new version causes no upgrade, so the hook does not run.
trees: [chart, helm-release]
commits:
  - shop/values.yaml: {merge: {web: {persistence: {annotations: {helm.sh/hook: "pre-install,pre-upgrade"}}}}}
  - shop/README.md: A shop.

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/shop-data: kept
