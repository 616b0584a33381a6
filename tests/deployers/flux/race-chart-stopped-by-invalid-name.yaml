# The new chart names its PVC after a new value. With the old values Helm cannot create that, and so prunes nothing.
trees: [chart, helm-release]
commits:
  - {}
  - cluster/shop.yaml: {merge: {spec: {values: {prefix: shop}}}}
    shop/Chart.yaml: {merge: {version: 2.0.0}}
    shop/templates/claim.yaml: {replace: {.Release.Name: .Values.prefix}}
    shop/templates/web.yaml: {replace: {"{{ .Release.Name }}-data": "{{ .Values.prefix }}-data"}}
root_is_late: true

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/shop-data: kept
