# With another delete policy, the hook is applied over the old one.
trees: [web]
commits:
  - shop/claim.yaml:
      merge: {metadata: {annotations: {argocd.argoproj.io/hook: PreSync, argocd.argoproj.io/hook-delete-policy: HookFailed}}}
  - shop/web.yaml: {replace: {"web:1.0": "web:1.1"}}

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data: kept
    images:
      "example.com/web:1.0": example.com/web:1.1
