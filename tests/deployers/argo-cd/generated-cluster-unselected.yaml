# A cluster whose Secret loses the label that selects it loses its Application, and that its objects.
trees: [web, application-set]
commits:
  - apps/cluster.yaml: |
      apiVersion: v1
      kind: Secret
      metadata:
        name: SCENARIO
        labels: {argocd.argoproj.io/secret-type: cluster, for: SCENARIO}
      stringData: {name: SCENARIO, server: "https://SCENARIO.invalid"}
    apps/shop.yaml:
      merge:
        spec:
          generators:
            - clusters: {selector: {matchLabels: {for: SCENARIO}}, values: {path: shop}}
          template: {spec: {source: {path: "{{values.path}}"}}}
  - apps/cluster.yaml: {replace: {"for: SCENARIO": "for: nothing"}}
finds: owner-deletes-claims

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data: lost
