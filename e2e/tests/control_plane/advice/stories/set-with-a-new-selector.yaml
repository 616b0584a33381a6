# The new set can adopt the old pods only once they have its labels.
rule: frozen-field-changed
clients: [helm4]
acts:
  - deploy: [set]
  - follow:
      render: [[set, new-selector]]
      steps: [OrphanSet, RelabelPod]
      clears: true
  - finish
