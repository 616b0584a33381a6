# A variable that is not set has the old value as its default.
trees: [db]
commits:
  - cluster/shop.yaml: {merge: {spec: {postBuild: {substitute: {other: set}}}}}
  - shop/db.yaml: {replace: {"16.3": "${tag:=16.3}"}}

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data-db-0: kept
