# The volume goes from the pod template, and the claim beside it stays.
rule: reference-missing
clients: [helm3]
acts:
  - deploy: [claim, recreating]
  - run: >-
      kubectl patch deployment web -p '{"spec":{"template":{"spec":{
      "volumes":[{"name":"keys","secret":{"secretName":"keys"}}],
      "containers":[{"name":"app","volumeMounts":[{"name":"keys","mountPath":"/keys"}]}]}}}}'
  - follow:
      render: [claim, [recreating, new-image]]
      steps: [RemoveVolume]
      clears: true
  - finish
