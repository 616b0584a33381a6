# The Application that goes still has the finalizer.
trees: [web, application-set]
commits:
  - {}
  - apps/shop.yaml: {merge: {spec: {syncPolicy: {preserveResourcesOnDeletion: true}, generators: [{list: {elements: []}}]}}}
finds: owner-deletes-claims

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data: lost
