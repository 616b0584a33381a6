# And only then.
trees: [web]
commits:
  - shop/claim.yaml: {merge: {metadata: {annotations: {kustomize.toolkit.fluxcd.io/force: enabled}}}}
  - shop/web.yaml: {replace: {"web:1.0": "web:1.1"}}

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data: kept
    images:
      "example.com/web:1.0": example.com/web:1.1
