policy: rwo-rollout
cluster: [claim, class]

requests:
  - name: a left-over block is dropped
    old: rolling
    new: &switch
      spec.strategy.type: Recreate
    expect: mutate
    patch: to-recreate
    says: [left over]

  - name: after a noSurge repair too
    old: [rolling, repaired-no-surge]
    new: *switch
    expect: mutate
    patch: [to-recreate, unrecorded]

  - name: both on creation
    new: [rolling, *switch]
    expect: deny
    says: [Remove `rollingUpdate`, will still refuse]

  - name: new numbers
    old: rolling
    new: [*switch, no-surge]
    expect: deny

  - name: numbers added to Recreate
    old: recreating
    new: no-surge
    expect: deny

  - name: numbers that the applier wrote
    old: rolling
    new: [*switch, owns-strategy]
    request: by-helm
    expect: deny

  - name: numbers that another applier wrote
    old: rolling
    new: [*switch, owns-strategy]
    expect: mutate
    patch: to-recreate

  - name: numbers that kubectl apply wrote
    old: rolling
    new:
      - *switch
      - metadata.annotations:
          kubectl.kubernetes.io/last-applied-configuration: '{"spec":{"strategy":{"type":"Recreate","rollingUpdate":{"maxSurge":"25%"}}}}'
    request:
      options.fieldManager: kubectl-client-side-apply
    expect: deny

  - name: a clean switch
    old: rolling
    new: to-recreate
    expect: allow

  - name: force would delete a Deployment that it cannot create again
    old: [recreating, in-kustomization, forced-by-flux]
    new:
      spec.strategy.rollingUpdate.maxSurge: 1
    expect: deny

upgrades:
  - name: both in one manifest
    new: [rolling, *switch]
    expect: error
    fix: to-recreate

  - name: both client-side too
    old: rolling
    new: *switch
    client: true
    expect: error

  - name: an empty block
    new:
      - recreating
      - spec.strategy.rollingUpdate: {}
    expect: error

  - name: a null on creation
    new:
      - recreating
      - &null
        spec.strategy.rollingUpdate: (null)
    expect: nothing

  - name: a switch from the defaults
    old: deployment
    new: *switch
    expect: error
    fix: []
    says: ["kubectl -n shop patch deployment web --type=merge"]

  - name: a switch from the type alone
    old:
      - deployment
      - spec.strategy.type: RollingUpdate
    new: *switch
    expect: error

  - name: a null does not help
    old: deployment
    new: [*switch, *null]
    expect: error

  - name: client-side
    old: deployment
    new: *switch
    client: true
    expect: nothing

  - name: the old render set the numbers
    old: rolling
    new: to-recreate
    expect: nothing

  - name: and the new one has a null
    old: rolling
    new: [*switch, *null]
    expect: nothing

  - name: the old render set one number
    old: &one
      - deployment
      - spec.strategy.rollingUpdate.maxSurge: 1
    new: to-recreate
    expect: nothing

  - name: and a null leaves the other
    old: *one
    new: [*switch, *null]
    expect: error

  - name: the old render had a null block
    old: [deployment, *null]
    new: to-recreate
    expect: nothing

  - name: the live object shows who owns the numbers
    new: recreating
    cluster: [[rolling, stored, owns-strategy]]
    expect: nothing

  - name: a live object with default numbers and no record
    new: recreating
    cluster: [[rolling, stored]]
    expect: error

  - name: a live object with chosen numbers and no record
    new: recreating
    cluster: [[rolling, no-surge, stored]]
    expect: nothing

  - name: a HelmRelease of a beta version patches on the client
    old: deployment
    new: {spec.strategy.type: Recreate}
    unit: [helm-release, {apiVersion: helm.toolkit.fluxcd.io/v2beta1}]
    expect: nothing

  - name: a later one applies server-side
    old: deployment
    new: {spec.strategy.type: Recreate}
    unit: helm-release
    expect: error

  - name: an object opts out of its Application's server-side apply
    old: deployment
    new: {spec.strategy.type: Recreate, metadata.annotations: {argocd.argoproj.io/sync-options: ServerSideApply=false}}
    unit: [application, {spec.syncPolicy.syncOptions: [ServerSideApply=true]}]
    expect: nothing

  - name: a replacement leaves no numbers behind
    old: deployment
    new: {spec.strategy.type: Recreate}
    replace: true
    expect: nothing

  - name: a client's patch drops a type that was set by hand
    old: [deployment, &numbers {spec.strategy.rollingUpdate.maxSurge: 1}]
    new: new-image
    cluster: [claim, class, [recreating, stored]]
    client: true
    expect: nothing
