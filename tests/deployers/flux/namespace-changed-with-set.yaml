# A StatefulSet starts empty in another namespace.
trees: [db]
commits:
  - cluster/namespace-2.yaml: {from: cluster/namespace.yaml, merge: {metadata: {name: SCENARIO-2}}}
  - cluster/shop.yaml: {merge: {spec: {targetNamespace: SCENARIO-2}}}
finds: claims-stranded

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO-2/data-db-0: new
      SCENARIO/data-db-0: unused
