policy: hook-claims
cluster: [[bound-claim, terminating], class, pod]

requests:
  - name: a hook is applied onto it
    old: [hook-claim, bound, terminating]
    new: []
    expect: deny
    says: [pod web-1, "kubectl patch pv pv-1", Retain]

  - name: its finalizer is removed
    old: [hook-claim, bound, terminating]
    new:
      metadata.finalizers: null
    expect: allow

  - name: a finalizer is added
    old: [hook-claim, bound, terminating]
    new:
      metadata.finalizers: [kubernetes.io/pvc-protection, a]
    expect: allow

  - name: an ordinary claim is edited
    old: [bound-claim, terminating]
    new: relabelled
    expect: allow

  - name: a healthy hook claim is edited
    old: [hook-claim, bound]
    new: relabelled
    expect: allow

  - name: a namesake is created
    new: claim
    expect: warn
    says: [still being deleted, pod web-1]

  - name: a healthy namesake
    new: claim
    cluster: [bound-claim, class]
    expect: allow

  - name: an audit does not conflict with itself
    new: [bound-claim, terminating, stored]
    request: audit
    expect: allow

  - name: a new Deployment mounts it
    new: recreating
    expect: deny
    says: [will not start]

  - name: a Job mounts it
    new: job
    cluster: [[claim, terminating]]
    expect: deny
    says: [Wait until]
    never: [kubectl]

  - name: a CronJob mounts it
    new: cron-job
    expect: deny

  - name: an update adds the mount
    old: [stateless, to-recreate]
    new: mounting
    expect: deny

  - name: it was mounted already
    old: recreating
    new: new-image
    expect: allow

  - name: a claim that does not exist
    new: recreating
    cluster: []
    expect: allow

  - name: someone labels a terminating hook claim
    old: [hook-claim, bound, terminating]
    new: relabelled
    expect: allow

  - name: the hook's own run does
    old: [hook-claim, bound, terminating]
    new: relabelled
    request: by-helm
    expect: deny

upgrades:
  - name: a hook is applied onto it
    new: hook-claim
    expect: error

  - name: a workload mounts it
    new: recreating
    expect: error

  - name: manifests cannot show it
    new: recreating
    render: [other-claim]
    cluster: []
    expect: nothing

  - name: a scan finds one that a pod holds
    scan: [[bound-claim, terminating], volume, pod, recreating]
    expect: error
    says: [(10Gi) has been Terminating for 55 minutes, pod web-1, along with its data, patch pv pv-1]

  - name: a scan finds one that a finalizer holds
    scan: [[bound-claim, terminating, {metadata.finalizers: [example.com/backup]}], [volume, retained]]
    expect: error
    says: [finalizer example.com/backup]
    never: [along with its data]

  - name: a scan passes one that is going with its pod
    scan:
      - [bound-claim, terminating, {metadata.deletionTimestamp: "2026-03-01T12:59:50Z"}]
      - [pod, terminating]
    expect: nothing
