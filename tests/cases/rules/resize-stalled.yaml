policy: claim-resize
cluster: [autoresizing-class]

requests:
  - name: further growth
    old: [bound-claim, resize-failed]
    new: grown
    expect: warn
    says: [stuck at 10Gi, quota exceeded, anything above 10Gi]
    never: [Trident, autoresizer]

  - name: no way back before 1.32
    old: [bound-claim, resize-failed]
    new: grown
    settings:
      kubeVersion: "1.31"
    expect: warn
    never: [lowered]

  - name: an autoresizer waits
    old: [bound-claim, resize-failed, autoresized]
    new: grown
    expect: warn
    says: [waits for ever]

  - name: Trident by its class
    old: [bound-claim, resize-failed]
    new: grown
    cluster:
      - - class
        - provisioner: csi.trident.netapp.io
    expect: warn
    says: [Trident's controller, waits for ever]

  - name: Trident by annotation
    old:
      - bound-claim
      - resize-failed
      - metadata.annotations:
          volume.kubernetes.io/storage-provisioner: csi.trident.netapp.io
    new: grown
    expect: warn
    says: [Trident]

  - name: Trident by its message
    old:
      - bound-claim
      - resize-failed
      - status.conditions.0.message: csi.trident.netapp.io failed
    new: grown
    expect: warn
    says: [Trident's controller]

  - name: lowering
    old: [bound-claim, resize-failed]
    new:
      spec.resources.requests.storage: 12Gi
    expect: allow

  - name: another edit
    old: [bound-claim, resize-failed]
    new: relabelled
    expect: allow

  - name: healthy growth
    old: bound-claim
    new: grown
    expect: allow

  - name: an audit
    new: [bound-claim, resize-failed, stored]
    request: audit
    expect: deny

  - name: a failure on the node
    new:
      - bound-claim
      - resize-failed
      - stored
      - status.conditions.0:
          type: NodeResizeError
          message: null
    request: audit
    expect: deny
    says: [NodeResizeError]

  - name: an infeasible status
    new:
      - bound-claim
      - grown
      - stored
      - status.allocatedResourceStatuses.storage: ControllerResizeInfeasible
    request: audit
    expect: deny

  - name: a condition that no longer holds
    new:
      - bound-claim
      - resize-failed
      - stored
      - status.conditions.0.status: "False"
    request: audit
    expect: warn
    says: [Let it finish]

  - name: waiting for a pod
    new:
      - bound-claim
      - resize-failed
      - stored
      - status.conditions.0.type: FileSystemResizePending
    request: audit
    expect: warn
    says: [restart a pod]

  - name: a restore brings an old status
    new: [bound-claim, resize-failed]
    expect: allow

upgrades:
  - name: further growth
    new: [claim, grown]
    cluster: &stalled [class, [bound-claim, resize-failed, stored]]
    expect: error

  - name: the same size
    new:
      - claim
      - spec.resources.requests.storage: 15Gi
    cluster: *stalled
    expect: warning

  - name: a way back
    new:
      - claim
      - spec.resources.requests.storage: 12Gi
    cluster: *stalled
    expect: nothing

  - name: the output of kubectl get
    new: [bound-claim, resize-failed, stored]
    expect: error
