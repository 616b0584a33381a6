# The API server's answers are canned here. The control-plane tests ask a real one.
policy: frozen-fields

upgrades:
  - name: an annotation that is a number
    new: [claim, {metadata.annotations: {statewarden/data-version: 17}}]
    expect: error
    says: [must be a string, "Put the value in quotes"]

  - name: the server's word on the same number
    render: [[stateless, {app.env: [{name: PORT, value: 80}]}]]
    refusal: {code: 500, message: 'env[name="PORT"].value: expected string, got &value.valueUnstructured{Value:80}'}
    expect: error
    never: [valueUnstructured]

  - name: a quota
    render: [claim]
    refusal: {code: 403, reason: Forbidden, message: 'persistentvolumeclaims "data" is forbidden: exceeded quota: disks'}
    expect: error
    says: ["exceeded quota: disks"]

  - name: a faulty value that may be shown
    render: [[stateless, {spec.replicas: -1}]]
    refusal:
      code: 422
      details: {causes: [&negative {field: spec.replicas, message: "Invalid value: -1: must be greater than or equal to 0"}]}
    expect: error
    says: ["spec.replicas: Invalid value: -1: must be"]

  - name: a value that may be secret
    render: [stateless]
    refusal:
      code: 422
      details:
        causes:
          - field: spec.template.spec.containers[0].env[0]
            message: 'Invalid value: core.EnvVar{Name:"TOKEN", Value:"a\"}: b-secret"}: may not have more than one field'
    expect: error
    says: ["Invalid value: <hidden>: may not have", "spec.template.spec.containers[0].env[0] "]
    never: [b-secret]

  - name: a webhook that quotes a Secret
    render: [[secret, {data.password: aHVudGVyMg==}]]
    refusal: {code: 400, message: 'admission webhook "a" denied the request: hunter2 (aHVudGVyMg==) is too short'}
    expect: error
    says: [<hidden> (<hidden>) is too short]

  - name: a refusal that a rule has named
    old: set
    new: template-grown
    cluster: &live-set [[set, stored]]
    refusal:
      code: 422
      details: {causes: [&frozen {field: spec, message: "Forbidden: updates to statefulset spec for fields other than"}]}
    expect: nothing

  - name: another reason beside it
    old: set
    new: [template-grown, {spec.replicas: -1}]
    cluster: *live-set
    refusal: {code: 422, details: {causes: [*frozen, *negative]}}
    expect: error
    says: [spec.replicas]
    never: [updates to statefulset]

  - name: a conflict under Helm 4
    render: [stateless]
    cluster: &applied
      - [stateless, stored, {metadata.managedFields: [{manager: helm, operation: Apply}]}]
    settings: {deployer: helm}
    refusal: &conflict
      code: 409
      reason: Conflict
      details:
        causes: [{reason: FieldManagerConflict, field: .spec.replicas, message: conflict with "kubectl-edit" using apps/v1}]
    expect: error
    says: [conflict with "kubectl-edit" over spec.replicas]

  - name: a conflict under an unknown deployer
    render: [stateless]
    cluster: *applied
    refusal: *conflict
    expect: warning
    says: [unless conflicts are forced]

  - name: a conflict that Flux forces
    render: [stateless]
    cluster: *applied
    settings: {deployer: flux}
    refusal: *conflict
    expect: nothing

  - name: an immutable Secret that Flux recreates
    render: [[secret, forced-by-flux]]
    cluster: [[secret, stored]]
    settings: {deployer: flux}
    refusal: {code: 422, details: {causes: [{field: data, message: "Forbidden: field is immutable when `immutable` is set"}]}}
    expect: nothing

  - name: a hook that is deleted first
    render: [[job, upgrade-hook]]
    cluster: [[job, stored]]
    refusal: &exists {code: 409, reason: AlreadyExists, message: jobs.batch "backup" already exists}
    expect: nothing

  - name: a hook of an unknown kind that is left over
    render:
      - &policy
        - {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {namespace: shop, name: backup}}
        - metadata.annotations: {helm.sh/hook: pre-upgrade, helm.sh/hook-delete-policy: hook-failed}
    cluster: [[*policy, stored]]
    client: true
    refusal: {code: 409, reason: AlreadyExists, message: networkpolicies.networking.k8s.io "backup" already exists}
    expect: error

  - name: a test hook, which the deploy does not run
    render: [[job, {metadata.annotations: {helm.sh/hook: test}}]]
    refusal: *exists
    expect: nothing

  - name: a namespace that comes in the same release
    render: [claim, namespace]
    refusal: &homeless {code: 404, reason: NotFound, message: namespaces "shop" not found, details: {kind: namespaces}}
    expect: note
    says: [Namespace shop comes in the same release]

  - name: a namespace that does not
    render: [claim]
    refusal: *homeless
    expect: error

  - name: an account that may only read
    render: [claim]
    refusal: {code: 403, reason: Forbidden, message: 'User "ci" cannot patch resource "persistentvolumeclaims"'}
    expect: note
    says: [may not write it]

  - name: a waiver
    render: [[claim, {metadata.annotations: {statewarden/ignore: server-refuses}}]]
    refusal: *homeless
    expect: nothing

  - name: Argo CD's force under the Application's server-side apply
    old: set
    new: &forced {metadata.annotations: {argocd.argoproj.io/sync-options: Force=true}}
    unit: &server-side [application, {spec.syncPolicy.syncOptions: [ServerSideApply=true]}]
    expect: error
    says: [cannot use Force=true together with server-side apply]
    never: [live object]

  - name: taken off the manifest alone
    old: [set, *forced]
    new: unrecorded
    unit: *server-side
    expect: error
    says: [and then from the live object]

  - name: a new object with both options
    new: [set, &both {metadata.annotations: {argocd.argoproj.io/sync-options: "Force=true,ServerSideApply=true"}}]
    settings: {deployer: argocd}
    expect: error

  - name: both options and an unknown deployer
    new: [set, *both]
    expect: warning

  - name: force on the client
    old: set
    new: *forced
    unit: application
    expect: nothing

  - name: force with Replace, which applies nothing
    old: set
    new: forced-by-argo
    unit: *server-side
    expect: nothing
