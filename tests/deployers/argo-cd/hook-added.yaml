# An ordinary PVC becomes a hook.
trees: [web]
commits:
  - {}
  - shop/claim.yaml: {merge: {metadata: {annotations: {argocd.argoproj.io/hook: Sync}}}}
    shop/web.yaml: {replace: {"web:1.0": "web:1.1"}}
finds: hook-claim-recreated
fix:
  says: removing its hook annotations
  steps:
    - commit: {shop/web.yaml: {replace: {"web:1.0": "web:1.1"}}}

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: hangs
    data:
      SCENARIO/data: lost
  fixed:
    deploy: done
    data:
      SCENARIO/data: kept
    images:
      "example.com/web:1.0": example.com/web:1.1
