# The first variable comes with `postBuild`. In between it is left as it is, which is no name.
trees: [web]
commits:
  - {}
  - cluster/shop.yaml: {merge: {spec: {postBuild: {substitute: {claim: data}}}}}
    shop/claim.yaml: {merge: {metadata: {name: "${claim}"}}}
    shop/web.yaml: {replace: {"claimName: data": 'claimName: "${claim}"'}}
root_is_late: true

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data: kept
