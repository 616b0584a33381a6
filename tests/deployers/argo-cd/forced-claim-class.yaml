# Force alone deletes it when an edit is refused.
trees: [web]
commits:
  - shop/claim.yaml: {merge: {metadata: {annotations: {argocd.argoproj.io/sync-options: Force=true}}}}
  - shop/claim.yaml: {replace: {growable: fixed}}
finds: claim-removed

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: fails
    data:
      SCENARIO/data: lost
