# A sync of only what differs leaves a forced PVC alone.
trees: [web]
commits:
  - apps/shop.yaml: {merge: {spec: {syncPolicy: {syncOptions: [CreateNamespace=true, ApplyOutOfSyncOnly=true]}}}}
    shop/claim.yaml: {merge: {metadata: {annotations: {argocd.argoproj.io/sync-options: "Force=true,Replace=true"}}}}
  - shop/web.yaml: {replace: {"web:1.0": "web:1.1"}}

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data: kept
    images:
      "example.com/web:1.0": example.com/web:1.1
