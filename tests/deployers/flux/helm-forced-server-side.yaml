# Under server-side apply it does not.
trees: [chart, helm-release]
commits:
  - cluster/shop.yaml: {merge: {spec: {install: {serverSideApply: true}, upgrade: {force: true}}}}
  - cluster/shop.yaml: {merge: {spec: {values: {web: {tag: "1.1"}}}}}

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/shop-data: kept
    images:
      "example.com/web:1.0": example.com/web:1.1
