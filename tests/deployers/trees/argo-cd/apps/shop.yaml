apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: SCENARIO, namespace: argocd}
spec:
  project: default
  source: {repoURL: "http://127.0.0.1:9418/SCENARIO.git", targetRevision: main, path: shop}
  destination: {server: "https://kubernetes.default.svc", namespace: SCENARIO}
  syncPolicy:
    automated: {prune: true}
    retry: {limit: 1, backoff: {duration: 1s}}
    syncOptions: [CreateNamespace=true]
