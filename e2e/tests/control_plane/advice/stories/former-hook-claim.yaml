# The chart has dropped the hook annotations already, and Helm will not take the claim over as it is.
rule: hook-left-over
clients: [helm3, helm4]
acts:
  - deploy: [hook-claim, recreating]
  - follow:
      render: [claim, recreating]
      steps: [RetainVolume, Unhook, HandOver]
      says: Do not delete it
      clears: true
  - finish
  - deploy: [claim, [recreating, new-image]]
