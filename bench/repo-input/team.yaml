apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: $team
  namespace: flux-system
spec:
  interval: 1h
  path: ./apps/$team
  prune: true
  sourceRef:
    kind: GitRepository
    name: flux-system
