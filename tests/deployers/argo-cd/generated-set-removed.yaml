# A deleted set takes its Applications along, and they their objects.
trees: [web, application-set]
commits:
  - {}
  - apps/shop.yaml: null
finds: owner-deletes-claims

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data: lost
