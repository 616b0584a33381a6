# An Application that leaves the set takes its objects along.
trees: [web, application-set]
commits:
  - {}
  - apps/shop.yaml: {merge: {spec: {generators: [{list: {elements: []}}]}}}
finds: owner-deletes-claims
fix:
  steps:
    - commit:
        shop/claim.yaml: {merge: {metadata: {annotations: {argocd.argoproj.io/sync-options: "Prune=false,Delete=false"}}}}
    - change

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data: lost
  fixed:
    deploy: done
    data:
      SCENARIO/data: unused
