apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: SCENARIO, namespace: flux-system}
spec:
  interval: 1h
  url: http://127.0.0.1:9418/SCENARIO.git
  ref: {branch: main}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: SCENARIO-root, namespace: flux-system}
spec:
  interval: 1h
  path: ./cluster
  prune: true
  sourceRef: {kind: GitRepository, name: SCENARIO}
