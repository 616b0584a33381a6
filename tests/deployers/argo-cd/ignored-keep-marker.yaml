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
fix: {steps: [printed, change]}
