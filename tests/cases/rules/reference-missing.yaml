policy: frozen-fields

requests:
  - name: off by default
    new: [stateless, secret-volume]
    expect: allow

  - name: an absent Secret
    new: [stateless, secret-volume]
    settings: &on
      rules:
        reference-missing: warn
    expect: warn
    says: ['Secret "keys"', does not exist]
    never: [kubectl]

  - name: mutate turns it on too
    new: [stateless, secret-volume]
    settings:
      rules:
        reference-missing: mutate
    expect: warn

  - name: a Secret that is there
    new: [stateless, secret-volume]
    cluster: [secret]
    settings: *on
    expect: allow

  - name: an optional one
    new:
      - stateless
      - secret-volume
      - spec.template.spec.volumes.0.secret.optional: true
    settings: *on
    expect: allow

  - name: a projected ConfigMap
    new:
      - stateless
      - spec.template.spec.volumes:
          - name: a
            projected:
              sources:
                - configMap:
                    name: keys
    cluster: [secret]
    settings: *on
    expect: warn

upgrades:
  - name: a removed Secret
    old: &mounts [stateless, secret-volume]
    new: []
    deployed: [secret]
    expect: error
    says: [this upgrade removes, "volumes[0].secret.secretName"]

  - name: in the environment
    old:
      - stateless
      - spec.template.spec.containers.0.env:
          - name: A
            valueFrom:
              configMapKeyRef:
                name: keys
                key: a
    new: []
    deployed: [config-map]
    expect: error

  - name: once for two references
    old:
      - *mounts
      - spec.template.spec.initContainers:
          - name: a
            envFrom:
              - secretRef:
                  name: keys
    new: []
    deployed: [secret]
    expect: error

  - name: a volume that no container mounts
    old: &idle
      - *mounts
      - spec.template.spec.containers.0.volumeMounts: null
    new: []
    deployed: [secret]
    expect: warning
    says: [no container mounts]

  - name: which hides no other reference
    old:
      - *idle
      - spec.template.spec.containers.0.envFrom:
          - secretRef:
              name: keys
    new: []
    deployed: [secret]
    expect: error

  - name: removed with its reference
    old: *mounts
    new:
      spec.template.spec.volumes: null
      app.volumeMounts: null
    deployed: [secret]
    expect: nothing

  - name: kept by Helm
    old: *mounts
    new: []
    deployed: [[secret, kept]]
    expect: nothing

  - name: handed to an operator
    old: *mounts
    new: []
    deployed: [secret]
    render:
      - - secret
        - apiVersion: external-secrets.io/v1
          kind: ExternalSecret
    expect: nothing

  - name: never in the release
    new: *mounts
    expect: nothing

  - name: absent from the cluster
    new: *mounts
    live: true
    expect: error

  - name: made by a Job
    new: *mounts
    render:
      - - job
        - spec.template.spec.containers.0.args: [--secret-name=keys]
    live: true
    expect: nothing

  - name: named after a custom resource
    new:
      - *mounts
      - spec.template.spec.volumes.0.secret.secretName: db-app
    render:
      - apiVersion: example.com/v1
        kind: Cluster
        metadata.name: db
    live: true
    expect: nothing

  - name: a Job that has run
    new:
      - job
      - secret-volume
      - stored
      - status.completionTime: "2026-03-01T12:00:00Z"
    live: true
    expect: nothing

  - name: a volume that a failed revision left behind
    old:
      - set
      - spec.template.spec.volumes:
          - name: tmp
            emptyDir: {}
        spec.template.spec.containers.0.volumeMounts:
          - name: data
            mountPath: /data
    new: new-image
    client: true
    live: true
    cluster:
      - - set
        - stored
        - secret-volume
        - spec.template.spec.containers.0.volumeMounts:
            - name: keys
              mountPath: /keys
            - name: data
              mountPath: /data
    expect: error
    says:
      - keeps volume "keys"
      - >-
        kubectl -n shop patch statefulset db -p '{"spec":{"template":{"spec":{"containers":[{"name":"app","volumeMounts":[{"$patch":"delete","mountPath":"/keys"}]}],"volumes":[{"$patch":"delete","name":"keys"}]}}}}'

  - name: server-side apply removes what it owned
    old: set
    new: new-image
    live: true
    cluster:
      - - set
        - stored
        - secret-volume
        - metadata.managedFields:
            - operation: Apply
              fieldsV1:
                "f:spec":
                  "f:template":
                    "f:spec":
                      "f:volumes":
                        'k:{"name":"keys"}': {}
                      "f:containers":
                        'k:{"name":"app"}': {"f:volumeMounts": {'k:{"mountPath":"/keys"}': {}}}
    expect: nothing

  - name: a mount names neither a volume nor a template
    old: set
    new: {app.volumeMounts.0.name: dtaa}
    expect: error
    says: ['mounts volume "dtaa"', 'It has "data"', "volumeMounts[0].name"]

  - name: an init container's block device
    new: [stateless, {spec.template.spec.initContainers: [{name: wipe, image: "tools:1", volumeDevices: [{name: raw, devicePath: /dev/a}]}]}]
    expect: error

  - name: a patch that adds a mount
    new: [stateless, using-data, {app.image: null}]
    expect: nothing

  - name: a volume whose name is a variable
    new: [deployment, {spec.template.spec.volumes.0.name: "${VOLUME}"}]
    expect: nothing

  - name: a mount that was deployed without its volume
    old: [set, {app.volumeMounts.0.name: injected}]
    new: new-image
    expect: warning
