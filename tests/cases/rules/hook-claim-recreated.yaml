policy: hook-claims
cluster:
  - class
  - - volume
    - spec.persistentVolumeReclaimPolicy: Retain

requests:
  - name: no delete policy
    new: hook-claim
    expect: warn
    says:
      - every upgrade
      - ordinary PVC
      - helm.sh/hook-
      - 'release-name="${RELEASE:?}"'
      - managed-by=Helm

  - name: the release is named where it is known
    new:
      - hook-claim
      - metadata.labels:
          app.kubernetes.io/instance: store
    expect: warn
    says: [release-name=store]

  - name: before-hook-creation
    new:
      - hook-claim
      - metadata.annotations:
          helm.sh/hook-delete-policy: before-hook-creation
    expect: warn

  - name: keep does not help
    new: [hook-claim, kept]
    expect: warn

  - name: a rollback hook
    new:
      - claim
      - metadata.annotations:
          helm.sh/hook: post-rollback
    expect: warn

  - name: an Argo CD hook
    new:
      - claim
      - metadata.annotations:
          argocd.argoproj.io/hook: PreSync
    expect: warn
    says: [Argo CD will]
    never: [managed-by]

  - name: Argo CD's Skip
    new:
      - claim
      - metadata.annotations:
          argocd.argoproj.io/hook: Skip
    expect: allow

  - name: creation is not denied even if protected
    new: [hook-claim, protected]
    expect: warn

  - name: deletion
    old: [hook-claim, bound]
    expect: warn
    says: [loses its data]

  - name: protected deletion
    old: [hook-claim, bound, protected]
    expect: deny

  - name: scratch
    new: [hook-claim, scratch]
    expect: allow

  - name: another policy replaces the default
    new:
      - hook-claim
      - metadata.annotations:
          helm.sh/hook-delete-policy: hook-failed
    expect: allow

  - name: a test hook
    new:
      - claim
      - metadata.annotations:
          helm.sh/hook: test
    expect: allow

  - name: an ordinary claim
    new: claim
    expect: allow

  - name: an audit
    new: [hook-claim, bound, stored]
    request: audit
    expect: deny

  - name: an audit of an install hook
    new: [claim, install-hook, bound, stored]
    request: audit
    expect: warn
    says: [Argo CD]

upgrades:
  - name: an install
    new: hook-claim
    expect: error

  - name: every upgrade sets it off
    old: hook-claim
    new: []
    expect: error

  - name: an install hook
    new: [claim, install-hook]
    expect: warning

  - name: a post-install hook
    new:
      - claim
      - metadata.annotations:
          helm.sh/hook: post-install
    expect: warning

  - name: a hook that is dropped is not deleted
    old: hook-claim
    render: [service]
    expect: nothing

  - name: a hook annotation that only the live claim has
    old: claim
    new: []
    cluster: [class, [hook-claim, bound, stored]]
    live: true
    expect: nothing

  - name: a hook that Argo CD deletes only when a sync fails
    old: [claim, presync-hook, deleted-on-failure]
    new: []
    settings: {deployer: argocd}
    expect: warning
    says: [whenever a sync fails]

  - name: a hook under Argo CD that has not changed
    old: [claim, presync-hook]
    new: []
    settings: {deployer: argocd}
    expect: error

  - name: an ordinary PVC that becomes a hook
    old: claim
    new: presync-hook
    settings: {deployer: argocd}
    expect: error
    says: [becomes a hook, Keep it an ordinary PVC]
    never: [kubectl]
