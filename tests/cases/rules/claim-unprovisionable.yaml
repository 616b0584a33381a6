policy: claim-resize
cluster: [class]

requests:
  - name: ReadWriteMany on a block driver
    new: shared-claim
    expect: deny
    says: [stay Pending, ebs.csi.aws.com]

  - name: in a template on the default class
    new:
      - set
      - spec.volumeClaimTemplates.0.spec:
          accessModes: [ReadWriteMany]
          storageClassName: null
    cluster: [default-class]
    expect: deny

  - name: Trident's SAN
    new: shared-claim
    cluster:
      - - class
        - provisioner: csi.trident.netapp.io
          parameters.backendType: ontap-san
    expect: deny

  - name: Trident's NAS
    new: shared-claim
    cluster:
      - - class
        - provisioner: csi.trident.netapp.io
          parameters.backendType: ontap-nas
    expect: allow

  - name: Block mode
    new:
      - shared-claim
      - spec.volumeMode: Block
    expect: allow

  - name: an unknown driver
    new: shared-claim
    cluster: [unknown-class]
    expect: allow

  - name: a named volume
    new:
      - shared-claim
      - spec.volumeName: pv-1
    expect: allow

  - name: ReadWriteOnce
    new: claim
    expect: allow

  - name: a class that does not exist
    new: claim
    cluster: []
    expect: warn
    says: ['"disk" does not exist']

upgrades:
  - name: ReadWriteMany on a block driver
    new: shared-claim
    expect: error

  - name: its class is outside the input
    new: shared-claim
    cluster: []
    expect: note

  - name: which is no matter for ReadWriteOnce
    new: claim
    cluster: []
    expect: nothing

  - name: a class that the cluster lacks
    new: claim
    cluster: []
    live: true
    expect: warning

  - name: a volume is reserved for it
    render: [shared-claim, &reserved [volume, {spec.claimRef: {namespace: shop, name: data}}]]
    expect: nothing

  - name: or was, for an earlier claim of its name
    render: [shared-claim, [*reserved, {spec.claimRef.uid: gone}]]
    expect: error
    says: [set volumeName]
