# A literal value may hold a comma.
trees: [chart, helm-release]
commits:
  - cluster/options.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: options, namespace: SCENARIO}, data: {db: plain}}"
    cluster/shop.yaml:
      merge: {spec: {valuesFrom: [{kind: ConfigMap, name: options, valuesKey: db, targetPath: db.options, literal: true}]}}
    shop/values.yaml: {merge: {db: {enabled: true}}}
  - cluster/options.yaml: {merge: {data: {db: "-c search_path=shop,public"}}}

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data-shop-db-0: kept
      SCENARIO/shop-data: kept
