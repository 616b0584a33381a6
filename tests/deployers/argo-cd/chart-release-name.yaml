# A new release name renames the PVC.
trees: [chart]
commits:
  - apps/shop.yaml: {merge: {spec: {source: {helm: {releaseName: shop}}}}}
  - apps/shop.yaml: {merge: {spec: {source: {helm: {releaseName: store}}}}}
finds: claim-removed
fix: {steps: [migrate]}

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/shop-data: lost
      SCENARIO/store-data: new
  fixed:
    deploy: done
    data:
      SCENARIO/shop-data: kept
