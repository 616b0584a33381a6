policy: frozen-fields
cluster: [class]

requests:
  - name: a chart version in a claim template
    new: [set, chart-1]
    expect: warn
    says: [helm.sh/chart, Keep version labels out]

  - name: in its annotations
    new:
      - set
      - spec.volumeClaimTemplates.0.metadata.annotations.chart: db-v2.1.0-rc.1
    expect: warn

  - name: an application version in a selector
    new:
      - stateless
      - spec.selector.matchLabels:
          app.kubernetes.io/version: "7"
    expect: warn

  - name: an empty one
    new:
      - stateless
      - spec.selector.matchLabels:
          app.kubernetes.io/version: ""
    expect: allow

  - name: a canary label
    new:
      - stateless
      - spec.selector.matchLabels.version: v1
    expect: allow

  - name: a chart's name alone
    new:
      - stateless
      - spec.selector.matchLabels.chart: postgres-14
    expect: allow

  - name: a name with a dot
    new:
      - stateless
      - spec.selector.matchLabels.chart: node.2-1.x
    expect: allow

  - name: a version in the pod template
    new:
      - stateless
      - spec.template.metadata.labels.chart: web-1.0.0
    expect: allow

  - name: a deployed one is not denied even by choice
    old: [set, chart-1]
    new: new-image
    settings:
      rules:
        frozen-field-versioned: deny
    expect: warn
    says: [Pin the label]

  - name: an audit passes
    new: [set, chart-1, stored]
    request: audit
    expect: warn

upgrades:
  - name: an install
    new: [set, chart-1]
    expect: error

  - name: already deployed
    old: [set, chart-1]
    new: new-image
    expect: warning

  - name: force gets past it
    new: [set, chart-1, forced-by-flux]
    settings: {deployer: flux}
    expect: warning
    says: [outage at each release]
