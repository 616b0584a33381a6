# The deletion cannot be cancelled, but the volume can be saved.
rule: claim-terminating
clients: [kubectl]
acts:
  - deploy: [claim, recreating]
  - run: kubectl delete pvc data --wait=false
  - follow:
      render: [claim, recreating, job]
      steps: [RetainVolume]
  - run: kubectl delete deployment web && kubectl wait pvc --all --for=delete --timeout=3m
  - run: >-
      kubectl patch pv $VOLUME --type=merge -p '{"spec":{"claimRef":null}}'
  - deploy: [[claim, {spec.volumeName: $VOLUME}], recreating]
