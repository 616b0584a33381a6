# Server-side apply refuses force.
trees: [web]
commits:
  - apps/shop.yaml: {merge: {spec: {syncPolicy: {syncOptions: [CreateNamespace=true, ServerSideApply=true]}}}}
  - shop/web.yaml: {merge: {metadata: {annotations: {argocd.argoproj.io/sync-options: Force=true}}}}
finds: server-refuses

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: fails
    data:
      SCENARIO/data: kept
