# Unless the set preserves them.
trees: [web, application-set]
commits:
  - apps/shop.yaml: {merge: {spec: {syncPolicy: {preserveResourcesOnDeletion: true}}}}
  - apps/shop.yaml: {merge: {spec: {generators: [{list: {elements: []}}]}}}

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data: kept
