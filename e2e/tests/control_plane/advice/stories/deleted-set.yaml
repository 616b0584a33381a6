# The set is deleted by hand, and deployed again.
rule: retention-deletes-claims
clients: [kubectl]
acts:
  - deploy: [&set [set, goes-when-deleted, protected]]
  - heed:
      request: kubectl delete statefulset db
      steps: [OrphanSet]
  - deploy: [*set]
