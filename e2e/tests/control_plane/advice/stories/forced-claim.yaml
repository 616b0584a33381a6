# Argo CD does not run here. The claim is deleted as a sync would, had it come before the pause.
rule: claim-removed
clients: [kubectl]
acts:
  - deploy: [[claim, forced-by-argo], recreating]
  - follow:
      render: [claim, recreating]
      flags: [--deployer=argocd]
      steps: [RetainVolume]
  - run: kubectl delete pvc data --wait=false
  - run: kubectl delete deployment web && kubectl wait pvc --all --for=delete --timeout=3m
  - run: >-
      kubectl patch pv $VOLUME --type=merge -p '{"spec":{"claimRef":null}}'
  - deploy: [[claim, {spec.volumeName: $VOLUME}], recreating]
