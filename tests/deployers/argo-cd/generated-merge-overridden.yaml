# A later generator overrides only the elements that have its keys, also in a nested one.
trees: [web, application-set]
commits:
  - empty/nothing.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: nothing}}"
    apps/shop.yaml:
      merge:
        spec:
          generators:
            - merge:
                mergeKeys: [name]
                generators:
                  - matrix: {generators: [{list: {elements: [{name: SCENARIO}]}}, {list: {elements: [{path: shop}]}}]}
                  - list: {elements: [{name: nobody, path: empty}]}
  - apps/shop.yaml: {replace: {nobody: SCENARIO}}
finds: claim-removed
fix: {steps: [printed, change]}

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data: lost
  fixed:
    deploy: waits
    data:
      SCENARIO/data: unused
