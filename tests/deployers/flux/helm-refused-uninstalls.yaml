# Or uninstalls the release, with its PVCs.
trees: [chart, helm-release]
commits:
  - cluster/shop.yaml: {merge: {spec: {upgrade: {remediation: {retries: 1, strategy: uninstall}}}}}
    shop/values.yaml: {merge: {db: {enabled: true}}}
  - cluster/shop.yaml: {merge: {spec: {values: {db: {service: db-headless}}}}}
finds: owner-deletes-claims
fix: {steps: [migrate]}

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
      SCENARIO/shop-data: kept
