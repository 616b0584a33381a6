policy: recreate-loop
cluster: [event-a, event-b, event-c]

requests:
  - name: the fourth set
    old: &set [set, owned]
    request: by-operator
    expect: deny
    says: [4 times within 120 seconds, A person may still delete]

  - name: an operator in kube-system
    old: *set
    request:
      userInfo.username: "system:serviceaccount:kube-system:db"
    expect: deny

  - name: the third
    old: *set
    request: by-operator
    cluster: [event-a, event-b]
    expect: allow

  - name: a set counts once
    old: *set
    request: by-operator
    cluster:
      - event-a
      - event-b
      - - event-c
        - involvedObject.uid: a
      - - event
        - metadata.name: own
          involvedObject.uid: uid-1
    expect: allow

  - name: exactly two minutes
    old: *set
    request: by-operator
    cluster:
      - event-a
      - event-b
      - - event-c
        - firstTimestamp: "2026-03-01T11:58:00Z"
    expect: deny

  - name: slower
    old: *set
    request: by-operator
    cluster:
      - event-a
      - event-b
      - - event-c
        - firstTimestamp: "2026-03-01T11:57:59Z"
    expect: allow

  - name: a newer Event's clock
    old: *set
    request: by-operator
    cluster:
      - event-a
      - event-b
      - - event-c
        - firstTimestamp: null
          eventTime: "2026-03-01T11:59:30.123456Z"
    expect: deny

  - name: another set's Events
    old: *set
    request: by-operator
    cluster:
      - event-a
      - event-b
      - - event-c
        - involvedObject.name: cache
    expect: allow

  - name: another kind's
    old: *set
    request: by-operator
    cluster:
      - event-a
      - event-b
      - - event-c
        - involvedObject.kind: Service
    expect: allow

  - name: the Events have expired
    old: *set
    request: by-operator
    cluster: []
    expect: allow

  - name: other numbers
    old: *set
    request: by-operator
    cluster: [event-a]
    settings:
      recreateLoop:
        count: 2
        windowSeconds: 60
    expect: deny

  - name: a person
    old: *set
    expect: allow

  - name: a set without an owner
    old: set
    request: by-operator
    expect: allow

  - name: one that is going already
    old: [*set, terminating]
    request: by-operator
    expect: allow

  - name: an orphan delete
    old: *set
    request: [by-operator, orphaning]
    expect: allow

  - name: its legacy spelling
    old: *set
    request:
      - by-operator
      - options.orphanDependents: true
    expect: allow

  - name: the garbage collector
    old: *set
    request: by-garbage-collector
    expect: allow

  - name: the next creation
    new: [*set, stored]
    request: by-operator
    cluster: [event-a, event-b, event-c, class]
    expect: allow

  - name: an audit
    new: [*set, stored]
    request: audit
    expect: deny

upgrades:
  - name: a stored set
    new: [*set, stored]
    expect: error
