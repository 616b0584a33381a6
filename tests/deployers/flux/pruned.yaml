# A PVC and its workload leave the manifests.
trees: [web, db]
commits:
  - {}
  - {shop/claim.yaml: null, shop/web.yaml: null}
finds: claim-removed
fix: {steps: [printed, change]}

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data: lost
      SCENARIO/data-db-0: kept
  fixed:
    deploy: done
    data:
      SCENARIO/data: unused
      SCENARIO/data-db-0: kept
