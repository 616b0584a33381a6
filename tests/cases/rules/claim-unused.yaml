policy: claim-protection

upgrades:
  - name: the claim of a renamed set
    scan:
      - db-0
      - volume
      - [set, {metadata.name: store}]
      - [bound-claim, fresh, {metadata.name: data-store-0}]
      - [pod, {spec.volumes.0.persistentVolumeClaim.claimName: data-store-0}]
    expect: warning
    says: [data-db-0 (10Gi), newer PVC "data-store-0", deletes its data for good]

  - name: a newer claim of another component
    scan:
      - [db-0, {metadata.labels: {app.kubernetes.io/component: master}}]
      - [bound-claim, fresh, {metadata: {name: data-store-0, labels: {app.kubernetes.io/component: replica}}}]
      - [pod, {spec.volumes.0.persistentVolumeClaim.claimName: data-store-0}]
    expect: warning
    never: [newer PVC]

  - name: a claim on a retained volume
    scan: [bound-claim, [volume, retained]]
    expect: warning
    says: [leaves its data on a Released volume]
    never: [newer PVC]

  - name: a claim that only a finished Job has used
    scan:
      - bound-claim
      - [job, {status.conditions: [{type: Complete, status: "True"}]}]
      - [pod, {status.phase: Succeeded}]
    expect: warning
    never: [newer PVC]

  - name: a scaled-down replica's
    scan: [set, db-0, db-1, db-2]
    expect: note
    says: [data-db-2, deletes its data for good]

  - name: a mounted claim
    scan: [bound-claim, pod]
    expect: nothing

  - name: a CronJob's, between its runs
    scan: [bound-claim, cron-job]
    expect: nothing

  - name: a stopped Rollout's
    scan: [bound-claim, [rollout, {spec.replicas: 0}]]
    expect: nothing

  - name: an operator's
    scan: [[bound-claim, owned]]
    expect: nothing

  - name: a hook
    scan: [[hook-claim, bound]]
    expect: nothing
