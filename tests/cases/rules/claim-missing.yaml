policy: claim-protection

upgrades:
  - name: a Deployment and its pod
    scan: [deployment, [deployed-pod, pending]]
    expect: error
    says: [Deployment shop/web mounts PVC "data", a new one starts empty]

  - name: a claim whose volume was retained
    scan: [set-with-fixed-claim, [volume, released, retained]]
    expect: error
    says: [may still be on volume "pv-1"]

  - name: an operator's pod
    scan: [[pod, owned, pending]]
    expect: error

  - name: a workload that is scaled to 0
    scan: [[deployment, {spec.replicas: 0}]]
    expect: warning

  - name: a Job that has ended, and its pod
    scan:
      - [job, {status.conditions: [{type: Complete, status: "True"}]}]
      - [pod, {status.phase: Succeeded}]
    expect: nothing

  - name: a template's claim that is still to be made
    scan: [set]
    expect: nothing

  - name: a claim that exists
    scan: [deployment, claim]
    expect: nothing
