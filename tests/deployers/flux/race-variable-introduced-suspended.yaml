# A default changes along with the variable that overrides it. The Kustomization was suspended first, so nothing races.
trees: [web]
commits:
  - cluster/shop.yaml: {merge: {spec: {postBuild: {substitute: {other: set}}}}}
  - cluster/shop.yaml: {merge: {spec: {suspend: true}}}
  - cluster/shop.yaml: {merge: {spec: {suspend: null, postBuild: {substitute: {claim: data}}}}}
    shop/claim.yaml: {merge: {metadata: {name: "${claim:=web}"}}}
    shop/web.yaml: {replace: {"claimName: data": 'claimName: "${claim:=web}"'}}
root_is_late: true

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: waits
    data:
      SCENARIO/data: kept
  - deploy: done
    data:
      SCENARIO/data: kept
