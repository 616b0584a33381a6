# migrate moves a volume to the PVC that a new chart names otherwise.
trees: [chart, helm-release]
commits:
  - {}
  - shop/Chart.yaml: {merge: {version: 2.0.0}}
    shop/templates/claim.yaml: {replace: {"}}-data": "}}-uploads"}}
    shop/templates/web.yaml: {replace: {"}}-data": "}}-uploads"}}
finds: claim-removed
fix: {steps: [migrate]}

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/shop-data: lost
      SCENARIO/shop-uploads: new
  fixed:
    deploy: done
    data:
      SCENARIO/shop-data: kept
