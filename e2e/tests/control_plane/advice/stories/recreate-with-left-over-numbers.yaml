# Server-side apply would keep the numbers that the server filled in.
rule: recreate-keeps-rolling-update
clients: [helm4]
acts:
  - deploy: [claim, deployment]
  - follow:
      render: [claim, [recreating, new-image]]
      steps: [ReplaceStrategy]
      clears: true
  - finish
