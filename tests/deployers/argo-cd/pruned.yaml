# A PVC and its workload leave the manifests.
trees: [web, db]
commits:
  - {}
  - {shop/claim.yaml: null, shop/web.yaml: null}
finds: claim-removed
fix: {steps: [printed, change]}

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data: lost
      SCENARIO/data-db-0: kept
  fixed:
    deploy: waits
    data:
      SCENARIO/data: unused
      SCENARIO/data-db-0: kept
