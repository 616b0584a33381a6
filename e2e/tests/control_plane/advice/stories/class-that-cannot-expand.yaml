# The class is allowed to, and the claim then grows.
rule: resize-unsupported
clients: [helm4]
acts:
  - deploy: [claim, recreating]
  - run: >-
      kubectl patch storageclass $CLASS -p '{"allowVolumeExpansion":false}'
  - follow:
      render: [[claim, grown], recreating]
      steps: [AllowExpansion]
      clears: true
  - finish
  - run: kubectl wait pvc --all --for=jsonpath='{.status.capacity.storage}'=20Gi --timeout=3m
