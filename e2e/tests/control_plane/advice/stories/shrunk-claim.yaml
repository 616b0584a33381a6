# The manifest catches up with a claim that someone has grown.
rule: resize-shrink
clients: [helm3, helm4, kubectl]
acts:
  - deploy: [claim, recreating]
  - run: >-
      kubectl patch pvc data -p '{"spec":{"resources":{"requests":{"storage":"20Gi"}}}}'
  - run: kubectl wait pvc --all --for=jsonpath='{.status.capacity.storage}'=20Gi --timeout=3m
  - follow:
      render: [claim, recreating]
      steps: [EditManifest]
      clears: true
  - finish
