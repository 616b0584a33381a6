# The same, by a jq expression.
trees: [web]
commits:
  - apps/shop.yaml:
      merge:
        spec:
          ignoreDifferences: [{kind: PersistentVolumeClaim, jqPathExpressions: [.spec.resources.requests.storage]}]
          syncPolicy: {syncOptions: [CreateNamespace=true, RespectIgnoreDifferences=true]}
  - shop/claim.yaml: {replace: {2Gi: 1Gi}}
    shop/web.yaml: {replace: {"web:1.0": "web:1.1"}}

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data: kept
    images:
      "example.com/web:1.0": example.com/web:1.1
