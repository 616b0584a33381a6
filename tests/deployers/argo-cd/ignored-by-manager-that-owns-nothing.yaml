# Only the fields that the manager has written are ignored.
trees: [web]
commits:
  - apps/shop.yaml:
      merge:
        spec:
          ignoreDifferences: [{kind: PersistentVolumeClaim, managedFieldsManagers: [pvc-autoresizer]}]
          syncPolicy: {syncOptions: [CreateNamespace=true, RespectIgnoreDifferences=true]}
  - shop/claim.yaml: {replace: {2Gi: 4Gi}}

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data: kept
