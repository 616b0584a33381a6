# The release adopts the claim that was its hook.
rule: hook-claim-recreated
clients: [helm3, helm4]
acts:
  - deploy: [hook-claim, recreating]
  - follow:
      render: [hook-claim, recreating]
      steps: [RetainVolume, Unhook, HandOver]
  - deploy: [claim, recreating]
  - deploy: [claim, [recreating, new-image]]
