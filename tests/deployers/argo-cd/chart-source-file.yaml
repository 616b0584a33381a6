# A file beside the chart overrides the Application's parameters.
trees: [chart]
commits:
  - shop/values.yaml: {merge: {db: {enabled: true}}}
  - shop/.argocd-source.yaml: "helm: {parameters: [{name: db.tag, value: '17.2'}]}"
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
