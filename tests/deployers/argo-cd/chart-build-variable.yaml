# A parameter names the Application by a variable, and then in full.
trees: [chart]
commits:
  - apps/shop.yaml:
      merge: {spec: {source: {helm: {parameters: [{name: db.enabled, value: "true"}, {name: db.service, value: $ARGOCD_APP_NAME}]}}}}
  - apps/shop.yaml: {replace: {$ARGOCD_APP_NAME: SCENARIO}}

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data-SCENARIO-db-0: kept
      SCENARIO/SCENARIO-data: kept
