policy: rwo-rollout
cluster: [claim, class]

upgrades:
  - name: a backup CronJob
    render: [cron-job, recreating]
    expect: warning
    says: ["CronJob shop/backup may never start while Deployment shop/web"]

  - name: a Job
    render: [job, recreating]
    expect: warning
    says: [Job shop/backup may never start]

  - name: two Deployments
    render:
      - recreating
      - - recreating
        - metadata.name: api
    expect: warning

  - name: a workload outside the release
    new: job
    cluster: [claim, class, recreating]
    expect: warning

  - name: one workload
    new: recreating
    expect: nothing

  - name: a shared claim
    render: [recreating, job]
    cluster: [shared-claim]
    expect: nothing

  - name: pinned to one node
    render: [[recreating, pinned], [job, pinned]]
    expect: nothing

  - name: only one is pinned
    render: [[recreating, pinned], job]
    expect: warning

  - name: tied by affinity
    render: [recreating, [job, follows-web]]
    expect: nothing

  - name: tied to a later user
    render:
      - - recreating
        - metadata.name: api
          spec.template.metadata.labels.app: api
        - follows-web
      - recreating
      - [job, follows-web]
    expect: nothing

  - name: scaled to 0
    render:
      - - recreating
        - spec.replicas: 0
      - job
    expect: nothing

  - name: suspended
    render:
      - recreating
      - - cron-job
        - spec.suspend: true
    expect: nothing

  - name: a finished Job
    render:
      - recreating
      - - job
        - status.conditions:
            - type: Complete
              status: "True"
    expect: nothing

  - name: a failed Job
    render:
      - recreating
      - - job
        - status.conditions:
            - type: Failed
              status: "True"
    expect: nothing

  - name: a resumed Job
    render:
      - recreating
      - - job
        - status.conditions:
            - type: Suspended
              status: "True"
            - type: Failed
              status: "False"
    expect: warning

  - name: a CronJob's Job
    render: [recreating, [job, owned]]
    expect: nothing

  - name: an operator's Deployment
    render: [[recreating, owned], job]
    expect: warning

  - name: two hooks
    render:
      - [job, upgrade-hook]
      - - job
        - upgrade-hook
        - metadata.name: restore
    expect: nothing

  - name: an install hook
    render: [recreating, [job, install-hook]]
    expect: nothing

  - name: an upgrade hook
    render: [recreating, [job, upgrade-hook]]
    expect: warning
