# A new image under an ApplicationSet.
trees: [web, application-set]
commits:
  - {}
  - shop/web.yaml: {replace: {"web:1.0": "web:1.1"}}

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data: kept
    images:
      "example.com/web:1.0": example.com/web:1.1
