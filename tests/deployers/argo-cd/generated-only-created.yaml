# This one edits none, so a new namespace in its template does nothing.
trees: [web, application-set]
commits:
  - apps/shop.yaml: {merge: {spec: {syncPolicy: {applicationsSync: create-only}}}}
  - apps/shop.yaml: {merge: {spec: {template: {spec: {destination: {namespace: SCENARIO-2}}}}}}

recorded:
  with: Argo CD 3.4.3, Kubernetes 1.34.3
  outcomes:
  - deploy: done
    data:
      SCENARIO/data: kept
