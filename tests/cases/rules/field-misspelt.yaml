policy: frozen-fields

upgrades:
  - name: a key in the wrong case
    new:
      - deployment
      - spec.template.spec.volumes: [{name: data, persistentVolumeClaim: {claimname: data}}]
    expect: warning
    says: ['"claimname"', "Did you mean claimName?"]

  - name: a value in the wrong case
    new: [deployment, {spec.strategy.type: recreate}]
    expect: warning
    says: ["Did you mean Recreate?"]

  - name: an access mode as kubectl prints it
    new: [claim, {spec.accessModes: [RWX]}]
    expect: warning
    says: ["accessModes", "Did you mean ReadWriteMany?"]

  - name: an access mode cut short
    new: [claim, {spec.accessModes: [RWOnce]}]
    expect: warning
    says: ["accessModes", "Did you mean ReadWriteOnce?"]

  - name: volumes indented too little
    new: [stateless, {spec.template.volumes: [{name: data}]}]
    expect: warning
    says: ["Move it to spec.template.spec.volumes."]

  - name: volumes indented too far
    new: [stateless, {app.volumes: [{name: data}]}]
    expect: warning
    says: ["Move it to spec.template.spec.volumes."]

  - name: mounts beside the containers
    new: [stateless, {spec.template.spec.volumeMounts: [{name: data}]}]
    expect: warning
    says: ["Move it to spec.template.spec.containers[].volumeMounts."]

  - name: a chart value's name for a field
    new: [claim, {spec.storageClassName: null, spec.storageClass: disk}]
    expect: warning
    says: ["Did you mean storageClassName?"]

  - name: another kind's word for the strategy
    new: [deployment, {spec.updateStrategy.type: Recreate}]
    expect: warning
    says: ["Did you mean strategy?"]

  - name: letters out of order in a claim template
    new:
      - pods
      - {kind: StatefulSet, metadata.name: db}
      - spec.volumeClaimTemplates: [{metadata: {name: data}, spec: {resources: {requests: {stroage: 1Gi}}}}]
    expect: warning
    says: ["Did you mean storage?"]

  - name: a marker that then keeps nothing
    new: [claim, {metadata.annotations: {helm.sh/resource_policy: keep}}]
    expect: warning
    says: ["Did you mean helm.sh/resource-policy?"]

  - name: a sound manifest
    new: recreating
    expect: nothing

  - name: a key that resembles none, as a later Kubernetes may add
    new: [deployment, {spec.podReplacementPolicy: TerminationStarted}]
    expect: nothing

  - name: a variable for a value
    new: [deployment, {spec.strategy.type: "${STRATEGY}"}]
    expect: nothing

  - name: one that is removed
    deployed: [[deployment, {spec.strategy.type: recreate}]]
    expect: nothing

  - name: no space after a colon
    new: [claim, {spec.resources.requests: "storage:10Gi"}]
    expect: warning
    says: ["Put a space after the colon."]

  - name: an invisible space
    new: [stateless, {app.image: "web:1\u200b"}]
    expect: warning
    says: ["U+200B"]
