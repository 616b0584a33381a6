apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: SCENARIO, namespace: argocd}
spec:
  generators:
    - list: {elements: [{name: SCENARIO, path: shop}]}
  template:
    metadata: {name: "{{name}}"}
    spec:
      project: default
      source: {repoURL: "http://127.0.0.1:9418/SCENARIO.git", targetRevision: main, path: "{{path}}"}
      destination: {server: "https://kubernetes.default.svc", namespace: SCENARIO}
      syncPolicy:
        automated: {prune: true}
        retry: {limit: 1, backoff: {duration: 1s}}
        syncOptions: [CreateNamespace=true]
