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

  - name: a mount has two letters swapped
    render: [claim, [deployment, {spec.template.spec.volumes.0.persistentVolumeClaim.claimName: daat}]]
    expect: warning
    says: ['did you mean "data"?']

  - name: a Job has the words of a StatefulSet's PVC in another order
    render: [set, [job, {spec.template.spec.volumes.0.persistentVolumeClaim.claimName: db-data-0}]]
    expect: warning
    says: ['"data-db-0"']

  - name: a replica that was scaled away may have left its PVC
    render: [set, [job, {spec.template.spec.volumes.0.persistentVolumeClaim.claimName: data-db-2}]]
    expect: nothing

  - name: names that differ in a number or in a short word
    render:
      - [claim, {metadata.name: media1}]
      - [claim, {metadata.name: zone-a}]
      - [deployment, {spec.template.spec.volumes.0.persistentVolumeClaim.claimName: media2}]
      - [job, {spec.template.spec.volumes.0.persistentVolumeClaim.claimName: zone-b}]
    expect: nothing

  - name: a PVC that it mounted before
    old: [deployment, {spec.template.spec.volumes.0.persistentVolumeClaim.claimName: datas}]
    new: new-image
    render: [claim]
    expect: nothing

  - name: any other PVC outside the input
    render: [other-claim, deployment]
    expect: nothing
