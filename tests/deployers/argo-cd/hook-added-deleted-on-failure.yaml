# A PVC becomes a hook that is deleted only if it fails.
trees: [web]
commits:
  - {}
  - shop/claim.yaml:
      merge: {metadata: {annotations: {argocd.argoproj.io/hook: PreSync, argocd.argoproj.io/hook-delete-policy: HookFailed}}}
    shop/web.yaml: {replace: {"web:1.0": "web:1.1"}}

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data: kept
    images:
      "example.com/web:1.0": example.com/web:1.1
