# The chart begins to ask for a kind that the cluster has.
trees: [chart]
commits:
  - {}
  - shop/templates/claim.yaml:
      replace: {"if .Values.web.persistence.enabled": 'if .Capabilities.APIVersions.Has "storage.k8s.io/v1/StorageClass"'}

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/SCENARIO-data: kept
