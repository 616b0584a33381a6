# A file that the source leaves out is gone for Flux.
trees: [web, db]
commits:
  - {}
  - .sourceignore: "shop/claim.yaml\nshop/web.yaml\n"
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
