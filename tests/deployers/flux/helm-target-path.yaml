# A value with a targetPath beats the inline one.
trees: [chart, helm-release]
commits:
  - cluster/shop.yaml:
      merge:
        spec:
          values: {db: {enabled: true, tag: "16.3"}}
          valuesFrom: [{kind: ConfigMap, name: versions, valuesKey: postgres, targetPath: db.tag}]
    cluster/versions.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: versions, namespace: SCENARIO}, data: {postgres: '16.3'}}"
  - cluster/versions.yaml: {merge: {data: {postgres: "17.2"}}}
finds: engine-step-fails

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data-shop-db-0: kept
      SCENARIO/shop-data: kept
    images:
      "postgres:16.3": postgres:17.2
