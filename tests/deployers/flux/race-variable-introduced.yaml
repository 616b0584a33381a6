# A name becomes a variable with another default, which the same commit sets.
trees: [web]
commits:
  - cluster/shop.yaml: {merge: {spec: {postBuild: {substitute: {other: set}}}}}
  - cluster/shop.yaml: {merge: {spec: {postBuild: {substitute: {claim: data}}}}}
    shop/claim.yaml: {merge: {metadata: {name: "${claim:=web}"}}}
    shop/web.yaml: {replace: {"claimName: data": 'claimName: "${claim:=web}"'}}
root_is_late: true
finds: claim-removed
fix:
  steps:
    - commit: {cluster/shop.yaml: {merge: {spec: {postBuild: {substitute: {claim: data}}}}}}
    - change

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data: lost
  fixed:
    deploy: done
    data:
      SCENARIO/data: kept
