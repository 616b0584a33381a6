# And only then.
trees: [web]
commits:
  - shop/claim.yaml: {merge: {metadata: {annotations: {argocd.argoproj.io/sync-options: Force=true}}}}
  - shop/claim.yaml: {replace: {2Gi: 4Gi}}

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data: kept
