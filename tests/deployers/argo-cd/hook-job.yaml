# A Job that is a hook gets a new image.
trees: [web]
commits:
  - shop/job.yaml: |
      apiVersion: batch/v1
      kind: Job
      metadata: {name: schema, annotations: {argocd.argoproj.io/hook: PreSync}}
      spec: {template: {spec: {restartPolicy: Never, containers: [{name: schema, image: "example.com/web:1.0"}]}}}
  - shop/job.yaml: {replace: {"web:1.0": "web:1.1"}}
    shop/web.yaml: {replace: {"web:1.0": "web:1.1"}}

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data: kept
    images:
      "example.com/web:1.0": example.com/web:1.1
