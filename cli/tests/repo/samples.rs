//! The files that the repositories are made of.

pub type Files = Vec<(String, String)>;

pub const CLAIM: &str = "\
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: uploads
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 5Gi
";

pub const NOTHING: &str = "{apiVersion: v1, kind: ConfigMap, metadata: {name: nothing}}\n";

/// The image is on line 13.
pub const DATABASE: &str = "\
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: db
spec:
  serviceName: db
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec:
      containers:
        - name: db
          image: postgres:16.4
          env: [{name: POSTGRES_PASSWORD, valueFrom: {secretKeyRef: {name: db, key: password}}}]
          volumeMounts: [{name: data, mountPath: /var/lib/postgresql/data}]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 5Gi}}}
";

pub fn files<const N: usize>(files: [(&str, &str); N]) -> Files {
    files.map(|(path, text)| (path.to_owned(), text.to_owned())).into()
}

/// A chart with the database, its password and a claim that is named after the release.
pub fn chart(folder: &str, version: &str, tag: &str) -> Files {
    let claim =
        CLAIM.replace("uploads", "{{ .Release.Name }}-uploads\n  annotations: {{ toJson .Values.annotations }}");
    let secret = "{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: {{ .Values.password | default (randAlpha 9) }} }}";
    let files = [
        ("Chart.yaml", format!("apiVersion: v2\nname: db\nversion: {version}\n")),
        ("values.yaml", format!("tag: \"{tag}\"\npassword: hunter2\npersistence: true\nannotations: {{}}\n")),
        ("templates/set.yaml", DATABASE.replace("16.4", "{{ .Values.tag }}")),
        ("templates/secret.yaml", secret.to_owned()),
        ("templates/claim.yaml", format!("{{{{ if .Values.persistence }}}}\n{claim}{{{{ end }}}}")),
    ];
    files.map(|(path, text)| (format!("{folder}/{path}"), text)).into()
}

/// More of its spec may follow on line 9.
pub fn kustomization(name: &str, path: &str) -> String {
    format!(
        "\
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: {name}
  namespace: flux-system
spec:
  path: ./{path}
  sourceRef: {{kind: GitRepository, name: flux-system}}
  prune: true
"
    )
}

/// What `flux bootstrap` writes.
pub fn bootstrap(cluster: &str) -> Files {
    let source = "apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\n\
        metadata: {name: flux-system, namespace: flux-system}\nspec: {url: 'ssh://git@example.com/acme/fleet'}\n---\n";
    let folder = format!("clusters/{cluster}");
    vec![
        (format!("{folder}/flux-system/gotk-sync.yaml"), source.to_owned() + &kustomization("flux-system", &folder)),
        (format!("{folder}/flux-system/kustomization.yaml"), "resources: [gotk-sync.yaml]\n".to_owned()),
    ]
}

/// For the chart in `charts/db`. More of its spec may follow on line 11.
pub const HELM_RELEASE: &str = "\
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: db
  namespace: shop
spec:
  chart:
    spec:
      chart: charts/db
      sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}
";

/// The cluster `prod`, whose Kustomization `apps` deploys the folder of that name.
pub fn flux(more: Files) -> Files {
    let apps = files([("clusters/prod/apps.yaml", &kustomization("apps", "apps")), ("apps/nothing.yaml", NOTHING)]);
    [bootstrap("prod"), apps, chart("charts/db", "1.0.0", "16.4"), more].concat()
}

/// More of its source may follow on line 13.
pub fn application(name: &str, path: &str) -> String {
    format!(
        "\
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: {name}
  namespace: argocd
  finalizers: [resources-finalizer.argocd.argoproj.io]
spec:
  syncPolicy: {{automated: {{prune: true}}}}
  destination: {{server: 'https://kubernetes.default.svc', namespace: shop}}
  source:
    repoURL: https://example.com/acme/fleet.git
    path: {path}
"
    )
}
