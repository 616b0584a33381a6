# A PVC that is forced and replaced goes at every sync.
trees: [web]
commits:
  - shop/claim.yaml: {merge: {metadata: {annotations: {argocd.argoproj.io/sync-options: "Force=true,Replace=true"}}}}
  - shop/web.yaml: {replace: {"web:1.0": "web:1.1"}}
finds: claim-removed
fix:
  says: first turn off the Application's automated sync
  steps:
    - run: argocd app set SCENARIO --sync-policy none
    - run: kubectl -n SCENARIO annotate pvc data argocd.argoproj.io/sync-options-
    - commit: {shop/claim.yaml: {merge: {metadata: {annotations: null}}}}
    - run: argocd app set SCENARIO --sync-policy automated --auto-prune
    - change

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: hangs
    data:
      SCENARIO/data: lost
  fixed:
    deploy: done
    data:
      SCENARIO/data: kept
    images:
      "example.com/web:1.0": example.com/web:1.1
