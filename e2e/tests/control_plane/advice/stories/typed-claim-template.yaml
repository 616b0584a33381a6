# The old server that needs this does not run here, so the edit is deployed to the current one.
rule: claim-template-type-meta
clients: [helm3]
acts:
  - deploy: [&typed [set, {spec.volumeClaimTemplates.0: {apiVersion: v1, kind: PersistentVolumeClaim}}]]
  - follow:
      render: [[*typed, new-image]]
      flags: [--kube-version=1.17.0]
      steps: [EditManifest]
      clears: true
  - finish
