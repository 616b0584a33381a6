# In between, one PVC has another name, and a StatefulSet an edit that the API server refuses.
trees: [web, db]
commits:
  - cluster/shop.yaml: {merge: {spec: {postBuild: {substitute: {other: set}}}}}
  - cluster/shop.yaml: {merge: {spec: {postBuild: {substitute: {claim: data, service: db}}}}}
    shop/claim.yaml: {merge: {metadata: {name: "${claim:=web}"}}}
    shop/db.yaml: {merge: {spec: {serviceName: "${service:=other}"}}}
    shop/web.yaml: {replace: {"claimName: data": 'claimName: "${claim:=web}"'}}
root_is_late: true

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data: kept
      SCENARIO/data-db-0: kept
