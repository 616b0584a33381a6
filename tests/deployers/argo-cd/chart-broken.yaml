# A chart that does not render syncs nothing.
trees: [chart]
commits:
  - {}
  - shop/templates/claim.yaml: '{{ fail "not yet" }}'

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: does-not-render
    data:
      SCENARIO/SCENARIO-data: kept
