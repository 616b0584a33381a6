# A template that the source leaves out is not in the chart.
trees: [chart, helm-release]
commits:
  - shop/values.yaml: {merge: {db: {enabled: true}}}
  - .sourceignore: "shop/templates/claim.yaml\nshop/templates/web.yaml\n"
    shop/Chart.yaml: {merge: {version: 1.1.0}}
finds: claim-removed
fix: {steps: [printed, change]}

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data-shop-db-0: kept
      SCENARIO/shop-data: lost
  fixed:
    deploy: done
    data:
      SCENARIO/data-shop-db-0: kept
      SCENARIO/shop-data: unused
