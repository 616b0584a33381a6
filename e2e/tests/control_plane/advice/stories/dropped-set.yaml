# The release leaves the set running.
rule: retention-deletes-claims
clients: [helm3, helm4]
acts:
  - deploy: [service, [set, goes-when-deleted]]
  - follow:
      render: [service]
      steps: [Keep]
      clears: true
  - finish
