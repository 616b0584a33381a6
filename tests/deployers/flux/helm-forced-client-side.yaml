# Force replaces each object, which a bound PVC refuses.
trees: [chart, helm-release]
commits:
  - cluster/shop.yaml: {merge: {spec: {install: {serverSideApply: false}, upgrade: {force: true}}}}
  - cluster/shop.yaml: {merge: {spec: {values: {web: {tag: "1.1"}}}}}
finds: frozen-field-changed
fix:
  says: force
  steps:
    - commit: {cluster/shop.yaml: {merge: {spec: {upgrade: null, values: {web: {tag: "1.1"}}}}}}

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: fails
    data:
      SCENARIO/shop-data: kept
    images:
      "example.com/web:1.0": example.com/web:1.1
  fixed:
    deploy: done
    data:
      SCENARIO/shop-data: kept
    images:
      "example.com/web:1.0": example.com/web:1.1
