# A name prefix in the Application renames the StatefulSet.
trees: [db]
commits:
  - shop/kustomization.yaml: "resources: [db.yaml]"
  - apps/shop.yaml: {merge: {spec: {source: {kustomize: {namePrefix: prod-}}}}}
finds: claims-stranded
fix: {steps: [migrate]}

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data-db-0: unused
      SCENARIO/data-prod-db-0: new
  fixed:
    deploy: done
    data:
      SCENARIO/data-db-0: kept
