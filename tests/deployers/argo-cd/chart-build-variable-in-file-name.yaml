# A file of values is named by a variable.
trees: [chart]
commits:
  - apps/shop.yaml: {merge: {spec: {source: {helm: {valueFiles: [$ARGOCD_APP_PROJECT_NAME.yaml]}}}}}
    shop/default.yaml: "db: {enabled: true, tag: '16.3'}"
  - shop/default.yaml: {replace: {"16.3": "17.2"}}
finds: engine-step-fails

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data-SCENARIO-db-0: kept
      SCENARIO/SCENARIO-data: kept
    images:
      "postgres:16.3": postgres:17.2
