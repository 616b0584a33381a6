# One commit renames a value in the chart and in the HelmRelease. The new chart is deployed with the old values first.
trees: [chart, helm-release]
commits:
  - cluster/shop.yaml: {merge: {spec: {values: {web: {persistence: {enabled: true}}}}}}
    shop/values.yaml: {merge: {web: {persistence: {enabled: false}}}}
  - cluster/shop.yaml: {merge: {spec: {values: {web: {persistence: {enabled: null, create: true}}}}}}
    shop/Chart.yaml: {merge: {version: 2.0.0}}
    shop/templates/claim.yaml: {replace: {persistence.enabled: persistence.create}}
    shop/templates/web.yaml: {replace: {persistence.enabled: persistence.create}}
root_is_late: true
finds: claim-removed
fix:
  steps:
    - commit: {cluster/shop.yaml: {merge: {spec: {values: {web: {persistence: {create: true}}}}}}}
    - commit:
        shop/Chart.yaml: {merge: {version: 2.0.0}}
        shop/templates/claim.yaml: {replace: {persistence.enabled: persistence.create}}
        shop/templates/web.yaml: {replace: {persistence.enabled: persistence.create}}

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
      SCENARIO/shop-data: kept
