# migrate moves the volume to a renamed PVC.
trees: [web]
commits:
  - {}
  - shop/claim.yaml: {merge: {metadata: {name: uploads}}}
    shop/web.yaml: {replace: {"claimName: data": "claimName: uploads"}}
finds: claim-removed
fix: {steps: [migrate]}

recorded:
  with: >-
    source-controller 1.10.3, kustomize-controller 1.10.3, helm-controller 1.7.3,
    Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data: lost
      SCENARIO/uploads: new
  fixed:
    deploy: done
    data:
      SCENARIO/data: kept
