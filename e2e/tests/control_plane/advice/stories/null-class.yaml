# The claim was applied with a null, and got the default class.
rule: claim-class-null
clients: [helm3, helm4, kubectl]
acts:
  - deploy: [&null [claim, {spec.storageClassName: (null)}], recreating]
  - follow:
      render: [*null, recreating]
      steps: [EditManifest]
      clears: true
  - finish
