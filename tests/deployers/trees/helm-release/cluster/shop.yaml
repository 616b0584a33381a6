apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: SCENARIO, namespace: SCENARIO}
spec:
  interval: 1h
  timeout: 1m
  releaseName: shop
  chart:
    spec:
      chart: ./shop
      sourceRef: {kind: GitRepository, name: SCENARIO, namespace: flux-system}
