# An ignored annotation never reaches the PVC, so it keeps nothing.
trees: [web, db]
commits:
  - apps/shop.yaml:
      merge:
        spec:
          ignoreDifferences: [{kind: PersistentVolumeClaim, jsonPointers: [/metadata/annotations]}]
          syncPolicy: {syncOptions: [CreateNamespace=true, RespectIgnoreDifferences=true]}
  - shop/claim.yaml: {merge: {metadata: {annotations: {argocd.argoproj.io/sync-options: "Prune=false,Delete=false"}}}}
    shop/web.yaml: {replace: {"web:1.0": "web:1.1"}}
  - {shop/claim.yaml: null, shop/web.yaml: null}
finds: claim-removed
fix:
  says: stop covering them with ignoreDifferences
  steps:
    - commit:
        apps/shop.yaml: {merge: {spec: {ignoreDifferences: null}}}
    - commit: {shop/web.yaml: {replace: {"web:1.1": "web:1.2"}}}
    - change

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data: kept
      SCENARIO/data-db-0: kept
    images:
      "example.com/web:1.0": example.com/web:1.1
  - deploy: done
    data:
      SCENARIO/data: lost
      SCENARIO/data-db-0: kept
  fixed:
    deploy: waits
    data:
      SCENARIO/data: unused
      SCENARIO/data-db-0: kept
    images:
      "example.com/web:1.1": example.com/web:1.2
