policy: hook-claims

upgrades:
  - name: a failed Job under Helm 3
    old: &hook
      - job
      - upgrade-hook
      - &on-success {metadata.annotations: {helm.sh/hook-delete-policy: hook-succeeded}}
    new: {}
    cluster: &failed
      - - *hook
        - stored
        - status.conditions: [{type: Failed, status: "True"}]
    client: true
    expect: error
    says: [already exists, Add before-hook-creation to its helm.sh/hook-delete-policy, kubectl -n shop delete job backup]

  - name: the same under server-side apply
    old: *hook
    new: {}
    cluster: *failed
    expect: error
    says: [its old failure]

  - name: a changed Job under server-side apply
    old: *hook
    new: new-image
    cluster: *failed
    expect: error
    says: [cannot be changed]

  - name: a finished Job under Argo CD
    old: &argo
      - job
      - metadata.annotations: {argocd.argoproj.io/hook: PreSync, argocd.argoproj.io/hook-delete-policy: HookFailed}
    new: {}
    cluster: [[*argo, stored]]
    expect: error
    says: [Argo CD will not run it again, Add BeforeHookCreation to its argocd.argoproj.io/hook-delete-policy]

  - name: a Job that still runs
    render: [*hook]
    cluster: [[*hook, stored, {status.active: 1}]]
    client: true
    expect: error
    says: [still running]
    never: [kubectl]

  - name: a Job whose pod keeps a deleted claim
    render: [*hook]
    cluster: [[*hook, stored], [bound-claim, terminating]]
    client: true
    expect: error
    says: [PVC "data" is being deleted]
    never: [kubectl, Add before-hook-creation]

  - name: a ServiceAccount under Helm 3
    render:
      - &account
        - {apiVersion: v1, kind: ServiceAccount, metadata: {namespace: shop, name: migrate}}
        - upgrade-hook
        - *on-success
    cluster: [[*account, stored]]
    live: true
    client: true
    expect: error
    says: [delete serviceaccount migrate]

  - name: a ServiceAccount under Helm 4
    render: [*account]
    cluster: [[*account, stored]]
    settings: {deployer: helm}
    expect: nothing

  - name: a ServiceAccount under an unknown deployer
    render: [*account]
    cluster: [[*account, stored]]
    expect: warning
    says: [unless it applies server-side]

  - name: a Secret
    render: [&secret [secret, upgrade-hook, *on-success]]
    cluster: [[*secret, stored]]
    client: true
    expect: error
    says: [deletes it and its contents]
    never: [kubectl]

  - name: a claim
    render: [&claim [hook-claim, *on-success]]
    cluster: [[*claim, stored, bound]]
    client: true
    expect: error
    says: [Make it an ordinary PVC]
    never: [delete pvc, Add before-hook-creation]

  - name: a hook that nothing deletes, without a cluster
    old: &lasting [*hook, {metadata.annotations: {helm.sh/hook-delete-policy: hook-failed}}]
    new: {}
    client: true
    expect: warning
    says: [stays after each run]

  - name: one with a time to live
    old: [*lasting, {spec.ttlSecondsAfterFinished: 60}]
    new: {}
    client: true
    expect: nothing

  - name: one that a good run deletes, without a cluster
    old: *hook
    new: {}
    client: true
    expect: nothing

  - name: one that is known to have gone
    old: *lasting
    new: {}
    live: true
    client: true
    expect: nothing

  - name: no policy
    render: [[job, upgrade-hook]]
    cluster: *failed
    client: true
    expect: nothing

  - name: a policy that gains before-hook-creation
    old: *hook
    new: scratch
    cluster: *failed
    client: true
    expect: nothing

  - name: an install hook on an upgrade
    deployed: [&install [*hook, install-hook], config-map]
    render: [*install, config-map]
    cluster: *failed
    client: true
    expect: nothing

  - name: an install hook after a failed install
    render: [*install, config-map]
    cluster: *failed
    client: true
    expect: error

  - name: a deployer without hooks
    old: *hook
    new: {}
    cluster: *failed
    settings: {deployer: kubectl}
    expect: nothing

  - name: Helm does not take over a PVC that was its hook
    old: hook-claim
    new: unrecorded
    cluster: &unmarked [[bound-claim, stored, upgrade-hook]]
    settings: {deployer: helm}
    expect: error
    says: [refuse to take it over, meta.helm.sh/release-name, patch pv pv-1]

  - name: nor once only the hook annotations are off the live PVC
    old: hook-claim
    new: unrecorded
    cluster: [[bound-claim, stored]]
    settings: {deployer: helm}
    expect: error

  - name: but once it has been handed over
    old: hook-claim
    new: unrecorded
    cluster: [[bound-claim, stored, in-helm-release, {metadata.labels: {app.kubernetes.io/managed-by: Helm}}]]
    settings: {deployer: helm}
    expect: nothing

  - name: which the renders cannot show
    old: hook-claim
    new: unrecorded
    settings: {deployer: helm}
    expect: warning
    says: [unless it has been handed to the release]

  - name: a former hook that was cleaned up
    old: [hook-claim, scratch]
    new: unrecorded
    settings: {deployer: helm}
    expect: nothing

  - name: a HelmRelease takes a former hook over
    old: hook-claim
    new: unrecorded
    cluster: *unmarked
    unit: helm-release
    expect: nothing

  - name: unless it is told not to
    old: hook-claim
    new: unrecorded
    cluster: *unmarked
    unit: [helm-release, {spec.upgrade.disableTakeOwnership: true}]
    expect: error

  - name: Argo CD takes a former hook over
    old: hook-claim
    new: unrecorded
    cluster: *unmarked
    settings: {deployer: argocd}
    expect: nothing

  - name: so does Helm where the live PVC shows that Flux runs it
    old: hook-claim
    new: unrecorded
    cluster: [[bound-claim, stored, upgrade-hook, patched-by-helm]]
    settings: {deployer: helm}
    expect: nothing
