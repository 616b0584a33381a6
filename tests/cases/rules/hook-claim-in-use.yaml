policy: hook-claims
cluster: [pod, volume]

requests:
  - name: a running pod
    old: [hook-claim, bound]
    expect: deny
    says: [pod web-1, Terminating, ordinary PVC]

  - name: a finished pod
    old: hook-claim
    cluster:
      - &finished
          - pod
          - metadata.name: job-1
            status.phase: Succeeded
    expect: deny

  - name: several pods
    old: hook-claim
    cluster: [pod, *finished]
    expect: deny
    says: [pods job-1 and web-1]

  - name: no pod
    old: hook-claim
    cluster: []
    expect: allow

  - name: a pod on another claim
    old:
      - hook-claim
      - metadata.name: logs
    expect: allow

  - name: a pod in another namespace
    old: hook-claim
    cluster:
      - - pod
        - metadata.namespace: other
    expect: allow

  - name: a pod that is being deleted
    old: hook-claim
    cluster: [[pod, terminating]]
    expect: allow

  - name: a pod that was never scheduled
    old: hook-claim
    cluster:
      - - pod
        - spec.nodeName: null
    expect: allow

  - name: scratch whose pods have finished
    old: [hook-claim, scratch]
    cluster: [*finished]
    expect: allow

  - name: scratch with a running pod
    old: [hook-claim, scratch]
    expect: deny

  - name: an ordinary claim
    old: claim
    expect: allow

  - name: the namespace is deleted
    old: hook-claim
    request:
      - by-namespace-controller
      - name: null
    expect: allow
