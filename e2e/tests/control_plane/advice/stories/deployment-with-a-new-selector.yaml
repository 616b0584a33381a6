# The Deployment is deleted, and its claim is not.
rule: frozen-field-changed
clients: [helm3]
acts:
  - deploy: [claim, recreating]
  - follow:
      render: [claim, [recreating, new-selector]]
      steps: [Delete]
      clears: true
  - finish
