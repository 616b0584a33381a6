//! After an edit by hand, `--ask-server` sends the patch that the real tool sends, and refuses just what that fails on.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};
use rstest::rstest;
use serde::Deserialize;
use serde_json::{Value, json};
use statewarden_e2e::control_plane::Helm::{self, V3, V4};
use statewarden_e2e::control_plane::{ControlPlane, Namespace, Resource, items, run, text, wait_until};
use statewarden_planner::dry_run::{PatchStrategy, is_built_in};

use super::objects::{definition, list, with, workload};
use super::plain::{self, Plain};
use super::relay::{Fate, Relay};
use super::{CLEAN, FINDINGS, NONE, Report, file, namespace, statewarden};

const WIDGETS: Resource = Resource::new("patches.example.com/v1", "widgets");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    of: Base,
    install: Value,
    edit: Option<Value>,
    upgrade: Option<Value>,
    #[serde(default)]
    fails: Vec<String>,
    #[serde(default)]
    says: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Base {
    Service,
    Pods,
    Deployment,
    Budget,
    Job,
    Widget,
    Secret,
    Account,
}

impl Base {
    fn resource(self) -> Resource {
        match self {
            Self::Service => Resource::SERVICES,
            Self::Pods | Self::Deployment => Resource::DEPLOYMENTS,
            Self::Budget => Resource::new("policy/v1", "poddisruptionbudgets"),
            Self::Job => Resource::JOBS,
            Self::Widget => WIDGETS,
            Self::Secret => Resource::SECRETS,
            Self::Account => Resource::SERVICE_ACCOUNTS,
        }
    }

    fn nest(self, part: &Value) -> Value {
        match self {
            Self::Secret | Self::Account => part.clone(),
            Self::Pods => json!({"spec": {"template": {"spec": part}}}),
            _ => json!({"spec": part}),
        }
    }

    fn manifest(self, name: &str, part: &Value, metadata: &Value) -> Value {
        let of = |version, kind| json!({"apiVersion": version, "kind": kind});
        let idle = with(workload("Deployment", name, Value::Null), json!({"spec": {"replicas": 0}}));
        let pod = json!({"restartPolicy": "Never", "containers": [{"name": "app", "image": "app:1"}]});
        let base = match self {
            Self::Service => of("v1", "Service"),
            Self::Pods | Self::Deployment => with(idle, json!({"spec": {"template": {"spec": {"volumes": null}}}})),
            Self::Budget => of("policy/v1", "PodDisruptionBudget"),
            Self::Job => with(of("batch/v1", "Job"), json!({"spec": {"suspend": true, "template": {"spec": pod}}})),
            Self::Widget => of("patches.example.com/v1", "Widget"),
            Self::Secret => of("v1", "Secret"),
            Self::Account => of("v1", "ServiceAccount"),
        };
        // The part comes first where it can, as merging would drop its nulls.
        let object = if self == Self::Widget { with(self.nest(part), base) } else { with(base, self.nest(part)) };
        with(object, json!({"metadata": with(metadata.clone(), json!({"name": name}))}))
    }
}

#[derive(Clone, Copy)]
enum Tool {
    Helm(Helm, &'static [&'static str]),
    KubectlApply,
    /// Which is the code that Argo CD runs for `Replace=true`.
    KubectlReplace,
}

/// The last patch that each object was sent.
type Patches = Arc<Mutex<BTreeMap<String, Value>>>;

fn recording(namespace: &Namespace) -> Result<(Relay, Patches)> {
    let patches = Patches::default();
    let log = Arc::clone(&patches);
    let judge = move |method: &str, path: &str, body: &[u8]| {
        if method == "PATCH" {
            let name = path.split('?').next().and_then(|path| path.rsplit('/').next()).unwrap_or_default();
            log.lock().unwrap().insert(name.to_owned(), serde_json::from_slice(body).unwrap());
        }
        Fate::Pass
    };
    Ok((Relay::judged_by(namespace.plane(), namespace.name(), Box::new(judge))?, patches))
}

fn install_widgets(namespace: &Namespace) -> Result<()> {
    let rules =
        ["!(has(self.size) && has(self.share))", "!has(self.size) || !has(oldSelf.size) || self.size >= oldSelf.size"];
    let mut widgets = definition("patches.example.com/v1", "Widget");
    widgets["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"] = json!({
        "type": "object",
        "properties": {"size": {"type": "integer"}, "share": {"type": "integer"}},
        "x-kubernetes-validations": rules.map(|rule| json!({"rule": rule})),
    });
    namespace.api().ensure(&Resource::DEFINITIONS.path(""), &widgets)?;
    wait_until("the kind to be served", || {
        Ok(namespace.kubectl(&["get", "widgets.patches.example.com"])?.status.success())
    })
}

#[rstest]
#[case::helm3("helm", Tool::Helm(V3, &[]))]
#[case::helm4("helm", Tool::Helm(V4, &["--server-side=false"]))]
#[case::kubectl("kubectl", Tool::KubectlApply)]
#[case::helm3_forced("replacement", Tool::Helm(V3, &["--force"]))]
#[case::helm4_forced("replacement", Tool::Helm(V4, &["--server-side=false", "--force-replace"]))]
#[case::argo_cd_replacing("replacement", Tool::KubectlReplace)]
fn the_dry_run_fails_where_the_deploy_does(#[case] way: &str, #[case] tool: Tool) -> Result<()> {
    let cases: BTreeMap<String, Case> = serde_saphyr::from_str(include_str!("patches.yaml"))?;
    let namespace = namespace("patches")?;
    install_widgets(&namespace)?;
    let (plane, (relay, patches)) = (namespace.plane(), recording(&namespace)?);
    let write = |round: &str, part: fn(&Case) -> &Value| {
        let mut metadata = json!({"labels": {"round": round}});
        if matches!(tool, Tool::KubectlReplace) {
            metadata["annotations"] = json!({"argocd.argoproj.io/sync-options": "Replace=true"});
        }
        let objects: Vec<_> = cases.iter().map(|(name, case)| case.of.manifest(name, part(case), &metadata)).collect();
        file(if let Tool::Helm(..) = tool { plain::values(&objects) } else { list(&objects) })
    };
    let (old, new) =
        (write("old", |case| &case.install)?, write("new", |case| case.upgrade.as_ref().unwrap_or(&case.install))?);
    let (mut install, mut check, mut upgrade);
    if let Tool::Helm(helm, flags) = tool {
        (install, upgrade) = (plane.command(helm.program()?)?, plane.command(helm.program()?)?);
        check = statewarden(plane, &["helm", "--ask-server"])?;
        for command in [install.arg("install"), upgrade.arg("upgrade"), check.env("HELM_BIN", helm.program()?)] {
            command.args(["app", plain::CHART]).args(flags).arg("-f");
        }
    } else {
        let (verb, deployer) = if way == "kubectl" { ("apply", "kubectl") } else { ("replace", "argocd") };
        (install, upgrade) = (plane.command("kubectl")?, plane.command("kubectl")?);
        check = statewarden(plane, &["check", "--live", "--ask-server", "--deployer", deployer])?;
        install.args(["apply", "-f"]);
        upgrade.args([verb, "-f"]);
    }

    run(install.arg(old.path()).args(["-n", namespace.name()]))?.success()?;
    let path = |name: &str, case: &Case| case.of.resource().object(namespace.name(), name);
    for (name, case) in &cases {
        let Some(edit) = &case.edit else { continue };
        plane.api().patch(&path(name, case), &case.of.nest(edit)).with_context(|| name.clone())?;
    }
    let report = Report::of(FINDINGS, check.arg(new.path()).env("KUBECONFIG", relay.kubeconfig.path()))?;
    let ours = std::mem::take(&mut *patches.lock().unwrap());
    run(upgrade.arg(new.path()).env("KUBECONFIG", relay.kubeconfig.path()))?.failure()?;
    let theirs = patches.lock().unwrap().clone();

    assert!(!report.0.to_string().contains("hunter") && !report.0.to_string().contains("aHVudGVy"), "{report:#?}");
    let mut faults = Vec::new();
    for (name, case) in &cases {
        let is_error = |finding: &&Value| finding["name"] == **name && finding["severity"] == "error";
        let errors = Value::from_iter(items(&report.0["findings"]).iter().filter(is_error).cloned());
        let has_failed = plane.api().get(&path(name, case))?["metadata"]["labels"]["round"] == "old";
        if has_failed != case.fails.iter().any(|failing| failing == way) || has_failed == items(&errors).is_empty() {
            faults.push(format!("{name}: the deploy failed: {has_failed}; found {errors:#}"));
        }
        if has_failed && !case.says.iter().all(|words| errors.to_string().contains(words)) {
            faults.push(format!("{name}: {errors:#} does not say {:?}", case.says));
        }
        // A Secret's live data is not read, so all of the new data is sent.
        let is_foreseen = has_failed && !ours.contains_key(name);
        if case.of != Base::Secret && !is_foreseen && ours.get(name) != theirs.get(name) {
            faults.push(format!("{name}: sent {}\nin place of {}", json!(ours.get(name)), json!(theirs.get(name))));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    Ok(())
}

#[test]
fn without_the_deployed_manifest_the_field_managers_show_what_is_helms() -> Result<()> {
    let service =
        |port: u16| Base::Service.manifest("web", &json!({"ports": [{"name": "http", "port": port}]}), &json!({}));
    let release = Plain::installed(V3, &[service(80)], &[])?;
    let (namespace, upgrade) = (&release.namespace, file(service(81))?);
    let check = |status| {
        let mut check = statewarden(namespace.plane(), &["check", "--live", "--ask-server", "-n", namespace.name()])?;
        Report::of(status, check.arg(upgrade.path()))
    };
    assert_eq!(check(CLEAN)?.findings(), NONE);
    namespace.api().patch(&Base::Service.resource().object(namespace.name(), "web"), &service(8080))?;
    assert!(check(FINDINGS)?.message("server-refuses")?.contains("Duplicate value"));
    release.rendering(&[service(81)])?.upgrade(&[])?.failure()?.saying("Duplicate value").map(drop)
}

#[test]
fn kubectls_copy_of_a_large_object_does_not_fit_its_annotation() -> Result<()> {
    let namespace = namespace("too-long")?;
    let data = json!({"dashboard": "x".repeat(300_000)});
    let large = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "large"}, "data": data});
    for (way, flags, is_taken) in [("client", &[][..], false), ("server", &["--server-side"], true)] {
        let mut check = statewarden(namespace.plane(), &["check", "--live", "--ask-server", "--deployer=kubectl"])?;
        let outcome = run(check.args(["--apply", way, "-n", namespace.name()]).arg(file(&large)?.path()))?;
        assert_eq!(
            (outcome.status.success(), outcome.stdout.contains("Too long")),
            (is_taken, !is_taken),
            "{outcome:?}"
        );
        assert_eq!(namespace.apply(&large.to_string(), flags)?.status.success(), is_taken);
    }
    Ok(())
}

#[test]
fn each_field_has_the_strategy_in_the_servers_schema() -> Result<()> {
    let api = ControlPlane::shared()?.api();
    let index = api.get("/openapi/v3")?;
    let (mut wrong, mut merged) = (BTreeSet::new(), 0);
    for root in index["paths"].as_object().context("no paths")?.keys().filter(|root| root.starts_with("api")) {
        let document = api.get(&format!("/openapi/v3/{root}"))?;
        let schemas = &document["components"]["schemas"];
        for patch in document["paths"].as_object().into_iter().flatten().map(|(_, path)| &path["patch"]) {
            let [group, kind] = ["group", "kind"].map(|key| text(&patch["x-kubernetes-group-version-kind"][key]));
            // Helm does not know an APIService, and so takes it for a custom resource.
            if patch.is_null() || ["Scale", "APIService"].contains(&kind) || patch["requestBody"].is_null() {
                continue;
            }
            let is_strategic = !patch["requestBody"]["content"]["application/strategic-merge-patch+json"].is_null();
            assert_eq!(is_built_in(group), is_strategic, "{kind}.{group}");
            if is_strategic {
                let object = &patch["responses"]["200"]["content"]["application/json"]["schema"];
                walk(object, schemas, &[], &mut |path, expected| {
                    merged += usize::from(expected != "Plain");
                    if format!("{:?}", PatchStrategy::of(kind, path)) != expected {
                        wrong.insert(format!("{kind} {} is {expected}", path.join(".")));
                    }
                });
            }
        }
    }
    assert!(wrong.is_empty() && merged > 100, "{wrong:#?} of {merged}");
    Ok(())
}

/// Each field that a patch reaches, with its strategy as `PatchStrategy` would print it.
fn walk(schema: &Value, schemas: &Value, path: &[&str], visit: &mut dyn FnMut(&[&str], String)) {
    if let Some(reference) = schema["$ref"].as_str().or(schema["allOf"][0]["$ref"].as_str()) {
        return walk(&schemas[reference.trim_start_matches("#/components/schemas/")], schemas, path, visit);
    }
    for (key, field) in schema["properties"].as_object().into_iter().flatten().filter(|(key, _)| *key != "status") {
        let (path, merge_key) = ([path, &[key.as_str()]].concat(), &field["x-kubernetes-patch-merge-key"]);
        let strategy = match text(&field["x-kubernetes-patch-strategy"]) {
            "" => "Plain".to_owned(),
            "replace" => "Replace".to_owned(),
            "retainKeys" => "RetainKeys".to_owned(),
            "merge" if merge_key.is_null() => "MergeValues".to_owned(),
            "merge" => format!("MergeBy({merge_key})"),
            _ => format!("MergeAndRetainKeys({merge_key})"),
        };
        visit(&path, strategy);
        walk(if merge_key.is_null() { field } else { &field["items"] }, schemas, &path, visit);
    }
}
