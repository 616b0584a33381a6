# The chart is given its own claim as `existingClaim`, with a marker that only Argo CD reads.
rule: claim-removed
clients: [helm3, helm4]
acts:
  - deploy: [[claim, kept-by-argo], recreating]
  - follow:
      render: [recreating]
      steps: [Keep]
      clears: true
  - finish
