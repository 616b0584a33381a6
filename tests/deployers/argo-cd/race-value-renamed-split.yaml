# The same race, avoided by taking the Application's automated sync out first.
trees: [chart]
commits:
  - apps/shop.yaml: {merge: {spec: {source: {helm: {valuesObject: {web: {persistence: {enabled: true}}}}}}}}
    shop/values.yaml: {merge: {web: {persistence: {enabled: false}}}}
  - apps/shop.yaml: {merge: {spec: {source: {helm: {valuesObject: {web: {persistence: {enabled: null, create: true}}}}}}}}
    shop/templates/claim.yaml: {replace: {persistence.enabled: persistence.create}}
    shop/templates/web.yaml: {replace: {persistence.enabled: persistence.create}}
root_is_late: true
finds: claim-removed
fix:
  says: syncPolicy.automated
  steps:
    - commit: {apps/shop.yaml: {merge: {spec: {syncPolicy: {automated: null}}}}}
    - commit:
        apps/shop.yaml:
          merge:
            spec:
              source: {helm: {valuesObject: {web: {persistence: {enabled: null, create: true}}}}}
              syncPolicy: {automated: {prune: true}}
        shop/templates/claim.yaml: {replace: {persistence.enabled: persistence.create}}
        shop/templates/web.yaml: {replace: {persistence.enabled: persistence.create}}

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/SCENARIO-data: lost
  fixed:
    deploy: done
    data:
      SCENARIO/SCENARIO-data: kept
