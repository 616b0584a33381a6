# Helm's install hooks run at every sync too.
trees: [chart]
commits:
  - shop/values.yaml: {merge: {web: {persistence: {annotations: {helm.sh/hook: pre-install}}}}}
  - shop/values.yaml: {merge: {web: {tag: "1.1"}}}
finds: hook-claim-recreated
fix:
  steps:
    - printed
    - commit: {shop/values.yaml: {merge: {web: {persistence: {annotations: {helm.sh/hook: null}}}}}}
    - change

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: hangs
    data:
      SCENARIO/SCENARIO-data: lost
  fixed:
    deploy: done
    data:
      SCENARIO/SCENARIO-data: kept
    images:
      "example.com/web:1.0": example.com/web:1.1
