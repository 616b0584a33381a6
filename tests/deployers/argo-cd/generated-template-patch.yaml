# The patch is filled with Argo CD's own functions, and beats the template.
trees: [web, application-set]
commits:
  - no-claim/nothing.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: nothing}}"
    apps/shop.yaml:
      merge:
        spec:
          goTemplate: true
          template: {metadata: {name: "{{ .name }}"}, spec: {source: {path: "{{ .path }}"}}}
  - apps/shop.yaml:
      merge: {spec: {templatePatch: "spec: {source: {path: {{ slugify 11 \"No_Claim at all here\" | trimSuffix \"-at\" }} }}"}}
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
