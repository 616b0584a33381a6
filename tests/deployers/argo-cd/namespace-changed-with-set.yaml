# A StatefulSet starts empty in the new one.
trees: [db]
commits:
  - {}
  - apps/shop.yaml: {merge: {spec: {destination: {namespace: SCENARIO-2}}}}
finds: claims-stranded

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO-2/data-db-0: new
      SCENARIO/data-db-0: unused
