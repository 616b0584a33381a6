apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: SCENARIO, namespace: flux-system}
spec:
  interval: 1h
  timeout: 1m
  path: ./shop
  prune: true
  targetNamespace: SCENARIO
  sourceRef: {kind: GitRepository, name: SCENARIO}
