# The chart begins to ask for a kind that the cluster has.
trees: [chart, helm-release]
commits:
  - {}
  - shop/Chart.yaml: {merge: {version: 1.1.0}}
    shop/templates/claim.yaml:
      replace: {"if .Values.web.persistence.enabled": 'if .Capabilities.APIVersions.Has "storage.k8s.io/v1/StorageClass"'}

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/shop-data: kept
