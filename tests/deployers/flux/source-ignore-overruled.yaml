# The last rule that matches a file, or a folder above it, decides.
trees: [web, db]
commits:
  - {}
  - .sourceignore: "claim.yaml\nweb.yaml\n!/shop/\n"

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data: kept
      SCENARIO/data-db-0: kept
