# -- Required. Where `make push` put the modules, such as registry.example.com/statewarden.
registry: ""

# -- The modules' tag. Empty means v<the chart's appVersion>.
tag: ""

# -- monitor: warn only. protect: also repair and deny.
mode: monitor

# -- false: one policy with every rule, so one webhook call a request. true: the seven policies apart.
split: false

# -- The policies' settings: see docs/settings.md.
# A rule that is off gets neither requests nor access to the cluster.
settings: {}

namespaces:
  # -- Namespaces whose requests never reach the policies. Kubewarden adds its own.
  exclude: [kube-system]
  # -- Further label selector requirements that a namespace must meet.
  matchExpressions: []

# -- What the API server does when policy-server does not answer. A safety net should not stop deploys.
failurePolicy: Ignore

# -- The limit for both the webhook and the evaluation. Kubewarden turns an evaluation timeout into a denial.
timeoutSeconds: 10

# -- Let Kubewarden's audit scanner judge the objects that are already stored.
backgroundAudit: true

policyServer:
  # -- The PolicyServer that runs the policies. Kubewarden does not let this change after installation.
  name: default
  # -- The service account of its pods, which is given read access.
  serviceAccount: policy-server
  # -- The namespace of that account.
  namespace: kubewarden

rbac:
  # -- Create the ClusterRole and its binding.
  create: true
