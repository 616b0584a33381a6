# The same, from the denial of an upgrade that has begun.
rule: hook-claim-in-use
clients: [helm4]
acts:
  - deploy: [hook-claim, recreating]
  - heed:
      request: [hook-claim, recreating]
      steps: [RetainVolume, Unhook, HandOver]
  - deploy: [claim, recreating]
