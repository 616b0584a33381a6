# A new version of a chart, of which the settings name a local archive, is not.
trees: [chart, helm-release]
commits:
  - cluster/charts.yaml: |
      apiVersion: source.toolkit.fluxcd.io/v1
      kind: HelmRepository
      metadata: {name: SCENARIO, namespace: flux-system}
      spec: {interval: 1h, url: "http://127.0.0.1:9418/SCENARIO.git/vendor"}
    cluster/shop.yaml: {merge: {spec: {chart: {spec: {chart: shop, version: 1.0.0, sourceRef: {kind: HelmRepository}}}}}}
    statewarden.yaml: "charts: {SCENARIO/shop: 'vendor/shop-{version}.tgz'}"
    vendor: {run: helm package shop -d vendor && helm package shop -d vendor --version 1.1.0 && helm repo index vendor}
    shop: null
  - cluster/shop.yaml: {merge: {spec: {chart: {spec: {version: 1.1.0}}}}}

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/shop-data: kept
