policy: claim-protection

upgrades:
  - name: a kept claim is renamed
    deployed: &before [[claim, kept], recreating]
    render: &after [other-claim, [recreating, mounts-logs]]
    settings: &helm {deployer: helm}
    expect: error
    says: ['will find /data empty: it mounts the new PVC "logs" there, and its data is in "data"']

  - name: claim-removed has said so already
    deployed: [claim, recreating]
    render: *after
    expect: nothing

  - name: unless it is only a warning
    deployed: *before
    render: *after
    expect: error

  - name: or is waived
    deployed: [[claim, {metadata.annotations: {statewarden/ignore: claim-removed}}], recreating]
    render: *after
    expect: error

  - name: the old claim stays in the release
    deployed: [claim, recreating]
    render: [claim, other-claim, [recreating, mounts-logs]]
    expect: error

  - name: a backup Job on the old claim is no comfort
    deployed: [claim, recreating]
    render: [claim, other-claim, [recreating, mounts-logs], cron-job]
    expect: error

  - name: the same volume at another path
    deployed: *before
    render:
      - other-claim
      - [recreating, mounts-logs, {spec.template.spec.containers.0.volumeMounts.0.mountPath: /var/data}]
    settings: *helm
    expect: error

  - name: a renamed workload
    deployed: *before
    render: [other-claim, [recreating, mounts-logs, new-image, {metadata.name: shop-web}]]
    settings: *helm
    expect: error
    says: [shop/shop-web replaces Deployment shop/web]

  - name: which is waived
    deployed: *before
    render:
      - other-claim
      - [recreating, mounts-logs, {metadata.name: shop-web, metadata.annotations: {statewarden/ignore: claim-replaced}}]
    settings: *helm
    expect: nothing

  - name: another program is no successor
    deployed: *before
    render:
      - other-claim
      - [recreating, mounts-logs, {metadata.name: shop-web, spec.template.spec.containers.0.image: "cache:1"}]
    settings: *helm
    expect: nothing

  - name: a renamed workload that keeps its claim
    deployed: *before
    render: [claim, [recreating, {metadata.name: shop-web}], set]
    expect: nothing

  - name: a Deployment becomes a StatefulSet
    deployed: *before
    render: [set]
    settings: *helm
    expect: error
    says: ['the new PVC "data-db-0"']

  - name: and the other way round
    deployed: [set]
    render: [claim, recreating]
    expect: error
    says: ['its data is in "data-db-0"']

  - name: claims-stranded reports a renamed set
    old: set
    new:
      metadata.name: db-primary
    expect: nothing

  - name: a clone
    deployed: *before
    render:
      - [other-claim, {spec.dataSource: {kind: PersistentVolumeClaim, name: data}}]
      - [recreating, mounts-logs]
    settings: *helm
    expect: nothing

  - name: a claim that is bound already
    deployed: *before
    render: [[recreating, mounts-logs]]
    cluster: [[other-claim, bound, stored]]
    settings: *helm
    expect: nothing

  - name: one that a volume is reserved for
    deployed: *before
    render: *after
    cluster: [[volume, {spec.claimRef: {namespace: shop, name: logs}}]]
    settings: *helm
    expect: nothing

  - name: one that cannot be seen
    deployed: *before
    render: [[recreating, mounts-logs]]
    settings: *helm
    expect: note

  - name: an old claim that was never bound
    deployed: *before
    render: *after
    cluster: [[claim, kept, stored, pending]]
    settings: *helm
    expect: nothing

  - name: a further claim beside the old one
    deployed: [claim, recreating]
    render: [claim, other-claim, [recreating, two-claims]]
    expect: nothing

  - name: of two that go, only the nearer has a successor
    deployed: [[set, {metadata.name: db-master}], [set, {metadata.name: replica}]]
    render: [set]
    expect: nothing

  - name: a set hands its first ordinal to another
    old: set
    new:
      spec.ordinals.start: 1
      spec.replicas: 1
    expect: nothing

  - name: a move to another namespace, with the old PVC kept
    deployed: &at-home [[claim, kept], recreating]
    render: [[claim, &moved {metadata.namespace: store}], [recreating, *moved]]
    settings: *helm
    expect: error
    says: [moves to namespace store, stays in PVC shop/data]

  - name: where the new PVC names the volume
    deployed: *at-home
    render: [[claim, *moved, {spec.volumeName: pv-1}], [recreating, *moved]]
    settings: *helm
    expect: nothing

  - name: where the old workload stays
    deployed: *at-home
    render: [[claim, *moved], [recreating, *moved]]
    settings: {deployer: kubectl}
    expect: nothing

  - name: another program of that name in another namespace
    deployed: *at-home
    render: [[claim, *moved], [recreating, *moved, {app.image: "other:1"}]]
    settings: *helm
    expect: nothing
