# Unless the uninstall orphans what its objects own.
trees: [chart, helm-release]
commits:
  - cluster/shop.yaml: {merge: {spec: {uninstall: {deletionPropagation: orphan}}}}
    shop/templates/db.yaml: {replace: {"  selector:": "  persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}\n  selector:"}}
    shop/values.yaml: {merge: {db: {enabled: true}, web: {persistence: {enabled: false}}}}
  - cluster/shop.yaml: null

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data-shop-db-0: kept
