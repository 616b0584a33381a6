# Flux does not run here. This shows that the marker gets a field manager whose fields Flux leaves.
rule: claim-removed
clients: [kubectl]
acts:
  - deploy: [[claim, in-kustomization], recreating]
  - run: kubectl annotate pvc data kubectl.kubernetes.io/last-applied-configuration-
  - follow:
      render: [recreating]
      steps: [Keep]
      says: --field-manager=flux-client-side-apply
      clears: true
  - finish
