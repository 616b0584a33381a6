# The edit is the one that each client can apply to the live Deployment.
rule: rwo-rollout-deadlock
clients: [helm3, helm4, kubectl]
acts:
  - deploy: [claim, deployment]
  - follow:
      render: [claim, [deployment, new-image]]
      steps: [EditManifest]
      clears: true
  - finish
