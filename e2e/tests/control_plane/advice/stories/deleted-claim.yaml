# A retained volume outlives its claim, and binds to a new one.
rule: claim-delete-loses-data
clients: [helm4]
acts:
  - deploy: [claim, recreating]
  - heed:
      request: kubectl delete pvc data --wait=false
      steps: [RetainVolume]
  - run: kubectl delete deployment web && kubectl wait pvc --all --for=delete --timeout=3m
  - run: >-
      kubectl patch pv $VOLUME --type=merge -p '{"spec":{"claimRef":null}}'
  - deploy: [[claim, {spec.volumeName: $VOLUME}], recreating]
