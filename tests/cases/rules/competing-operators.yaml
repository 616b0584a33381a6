policy: recreate-loop
cluster: [second-operator]

upgrades:
  - name: both watch everything
    new: operator
    expect: error
    says: [Deployment platform/operator]

  - name: one operator
    new: operator
    cluster: [stateless]
    expect: nothing

  - name: an old pair
    old: operator
    new: relabelled
    expect: warning

  - name: a mirrored image
    new:
      - operator
      - spec.template.spec.containers.0.image: "example.com:5000/mirrored-prometheus-operator@sha256:ab"
    expect: error

  - name: its config reloader
    new:
      - operator
      - spec.template.spec.containers.0.image: "example.com/prometheus-operator/prometheus-config-reloader:v1"
    expect: nothing

  - name: scaled to 0
    new:
      - operator
      - spec.replicas: 0
    expect: nothing

  - name: a controller id
    new:
      - operator
      - spec.template.spec.containers.0.args: [--controller-id, a]
    expect: nothing

  - name: the same id in other words
    new:
      - operator
      - spec.template.spec.containers.0.args: [--controller-id, a]
    cluster:
      - - second-operator
        - spec.template.spec.containers.0.args: [-controller-id=a]
    expect: error

  - name: one namespace within all
    new: &scoped
      - operator
      - spec.template.spec.containers.0.args: ["--namespaces=a,b"]
    expect: error

  - name: a namespace in common
    new: *scoped
    cluster:
      - - second-operator
        - spec.template.spec.containers.0.args: ["--namespaces=b,c"]
    expect: error

  - name: none in common
    new: *scoped
    cluster:
      - - second-operator
        - spec.template.spec.containers.0.args: [--namespaces=c]
    expect: nothing

  - name: denied by the other
    new: *scoped
    cluster:
      - - second-operator
        - spec.template.spec.containers.0.args: ["--deny-namespaces=a,b"]
    expect: nothing

  - name: instances elsewhere
    new: *scoped
    cluster:
      - - second-operator
        - spec.template.spec.containers.0.args:
            - --namespaces=a
            - --prometheus-instance-namespaces=c
    expect: nothing

  - name: a scope from the environment
    new:
      - operator
      - spec.template.spec.containers.0.args: [--namespaces=$(NAMESPACES)]
    expect: nothing

  - name: one selects instances
    new: &selecting
      - operator
      - spec.template.spec.containers.0.args: [--prometheus-instance-selector=team=a]
    expect: error

  - name: both select their own
    new: *selecting
    cluster:
      - - second-operator
        - spec.template.spec.containers.0.args: [--prometheus-instance-selector=team=b]
    expect: nothing
