# One that is no hook cannot.
trees: [web]
commits:
  - shop/job.yaml: |
      apiVersion: batch/v1
      kind: Job
      metadata: {name: schema}
      spec: {template: {spec: {restartPolicy: Never, containers: [{name: schema, image: "example.com/web:1.0"}]}}}
  - shop/job.yaml: {replace: {"web:1.0": "web:1.1"}}
finds: frozen-field-changed
fix:
  says: a new name for each release
  steps:
    - commit: {shop/job.yaml: {replace: {"metadata: {name: schema}": "metadata: {name: schema-2}", "web:1.0": "web:1.1"}}}

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: fails
    data:
      SCENARIO/data: kept
  fixed:
    deploy: done
    data:
      SCENARIO/data: kept
