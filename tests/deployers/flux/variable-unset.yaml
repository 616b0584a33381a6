# With none, a controller of 1.9 or later builds nothing.
trees: [web]
commits:
  - cluster/controller.yaml: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: kustomize-controller, namespace: flux-system}
      spec:
        replicas: 0
        selector: {matchLabels: {app: kustomize-controller}}
        template:
          metadata: {labels: {app: kustomize-controller}}
          spec: {containers: [{name: manager, image: "ghcr.io/fluxcd/kustomize-controller:v1.10.3"}]}
    cluster/shop.yaml: {merge: {spec: {postBuild: {substitute: {other: set, suffix: "-1"}}}}}
    shop/claim.yaml: {merge: {metadata: {name: "data${suffix}"}}}
    shop/web.yaml: {replace: {"claimName: data": 'claimName: "data${suffix}"'}}
  - cluster/shop.yaml: {merge: {spec: {postBuild: {substitute: {suffix: null}}}}}

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: does-not-render
    data:
      SCENARIO/data-1: kept
