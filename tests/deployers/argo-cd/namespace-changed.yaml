# The PVC is pruned from the old namespace.
trees: [web]
commits:
  - {}
  - apps/shop.yaml: {merge: {spec: {destination: {namespace: SCENARIO-2}}}}
finds: claim-removed
fix: {steps: [printed, change], starts_empty: true}

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO-2/data: new
      SCENARIO/data: lost
  fixed:
    deploy: waits
    data:
      SCENARIO-2/data: new
      SCENARIO/data: unused
