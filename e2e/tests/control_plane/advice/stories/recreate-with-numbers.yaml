# The manifest has both.
rule: recreate-keeps-rolling-update
clients: [helm4]
acts:
  - deploy: [claim, rolling]
  - follow:
      render: [claim, [rolling, new-image, {spec.strategy.type: Recreate}]]
      steps: [EditManifest]
      clears: true
  - finish
