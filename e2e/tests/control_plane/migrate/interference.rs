//! The cluster changes, or someone steps in, while a migration runs.

use std::fs;
use std::process::{Child, Command, Stdio};

use anyhow::Result;
use serde_json::{Value, json};
use statewarden_e2e::control_plane::{Resource, run, wait_until};
use tempfile::NamedTempFile;

use super::objects::*;
use super::site::{JOURNAL, Site, Tool::*};
use crate::cli::{CLEAN, COULD_NOT_RUN, exits};
use crate::scenarios::Policies;

/// A run in the background, whose output can be read meanwhile.
struct Background {
    child: Child,
    log: NamedTempFile,
}

impl Background {
    fn start(command: &mut Command) -> Result<Self> {
        let log = NamedTempFile::new()?;
        Ok(Self { child: command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(log.reopen()?).spawn()?, log })
    }

    fn wait_for(&self, words: &str) -> Result<String> {
        wait_until(words, || Ok(fs::read_to_string(&self.log)?.contains(words)))?;
        Ok(fs::read_to_string(&self.log)?)
    }

    /// As Ctrl-C does. Returns what it said.
    fn interrupt(&mut self) -> Result<String> {
        run(Command::new("sh").args(["-c", &format!("kill -INT {}", self.child.id())]))?.success()?;
        assert_eq!(self.child.wait()?.code(), Some(COULD_NOT_RUN));
        Ok(fs::read_to_string(&self.log)?)
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// With a finalizer, a pod never goes.
fn hold(site: &Site, pod: &str, is_held: bool) -> Result<()> {
    let patch = json!({"metadata": {"finalizers": is_held.then_some(["example.com/hold"])}});
    site.namespace.api().patch(&Resource::PODS.object(site.namespace.name(), pod), &patch).map(drop)
}

/// A migration that has been interrupted while it waited for this pod to stop. Returns what it said.
fn interrupted_at_stop(site: &Site, pod: &str) -> Result<String> {
    hold(site, pod, true)?;
    let mut migration = Background::start(&mut site.on_renders(&["migrate", "--yes"])?)?;
    migration.wait_for(&format!(
        "Pod {pod} has not stopped within its grace period: it has the finalizer example.com/hold"
    ))?;
    let said = migration.interrupt()?;
    hold(site, pod, false).map(|()| said)
}

#[test]
fn a_replica_that_is_added_in_the_outage_keeps_its_volume() -> Result<()> {
    let mut site = Site::new(Helm4, Policies::Off, &[edited(set("db", "data"), &[deleting_claims()])])?;
    site.want(&[edited(set("store", "data"), &[deleting_claims()])])?;
    let said = interrupted_at_stop(&site, "db-0")?;
    assert!(
        ["/db is stopped", "migrate --resume", "migrate --abort"].iter().all(|words| said.contains(words)),
        "{said}"
    );

    site.namespace.kubectl(&["scale", "statefulset/db", "--replicas=3"])?.success()?;
    let volumes = site.mounted()?;
    exits(COULD_NOT_RUN, &site.command(&["migrate", "--resume"])?)?.saying("has gained PVC data-db-2")?;
    site.take_up("--abort")?;
    let policy = &site.namespace.get(Resource::STATEFUL_SETS, "db")?["spec"]["persistentVolumeClaimRetentionPolicy"];
    assert_eq!(*policy, deleting_claims().1);
    site.ensure_settled_on(&volumes)
}

#[test]
fn a_resume_in_one_namespace_goes_on_in_all() -> Result<()> {
    let (mut site, other) = (Site::new(Helm4, Policies::Off, &[])?, Site::new(Helm4, Policies::Off, &[])?);
    let both = |name| {
        [set(name, "data"), edited(set(name, "data"), &[("/metadata/namespace", json!(other.namespace.name()))])]
    };
    site.want(&both("db"))?.deploy()?;
    let volumes = [site.mounted()?, other.mounted()?];
    site.want(&both("store"))?;
    interrupted_at_stop(&site, "db-0")?;
    assert_eq!(other.policy_of(&volumes[1][0])?, "Retain");

    assert!(other.take_up("--resume")?.contains("Now deploy"));
    site.deploy()?;
    site.take_up("--resume")?;
    site.ensure_settled_on(&volumes[0])?;
    other.ensure_settled_on(&volumes[1])
}

#[test]
fn a_restored_journal_is_recognised_and_can_be_forgotten() -> Result<()> {
    let old = [set("db", "data")];
    let (mut site, restored) = (Site::new(Helm4, Policies::Off, &old)?, Site::new(Helm4, Policies::Off, &old)?);
    let (volume, before) = (site.volume_of("data-db-0")?, restored.state()?);
    site.want(&[set("store", "data")])?.migrate(&[])?;
    let copy = json!({"metadata": {"name": JOURNAL}, "data": site.namespace.get(Resource::SECRETS, JOURNAL)?["data"]});
    restored.namespace.api().create(&Resource::SECRETS.path(restored.namespace.name()), &copy)?;

    for task in ["--resume", "--abort"] {
        exits(COULD_NOT_RUN, &restored.command(&["migrate", task, "--yes"])?)?.saying("pass --forget")?;
    }
    exits(COULD_NOT_RUN, &restored.command(&["migrate", "--forget"])?)?.saying("pass --yes")?;
    assert!(restored.take_up("--forget")?.contains(&volume));
    assert_eq!(restored.state()?, before);

    let left = site.take_up("--forget")?;
    assert!(left.contains("/db is stopped") && left.contains("has the reclaim policy Retain"), "{left}");
    Ok(())
}

#[test]
fn unready_pods_that_their_controller_would_wait_for_are_deleted() -> Result<()> {
    let three = |name| [edited(set(name, "data"), &[("/spec/replicas", json!(3))])];
    let mut site = Site::new(Helm4, Policies::Off, &three("db"))?;
    let volumes = site.mounted()?;
    for pod in ["db-0", "db-1"] {
        let status = json!({"status": {"conditions": [{"type": "Ready", "status": "False"}]}});
        site.namespace
            .api()
            .patch(&format!("{}/status", Resource::PODS.object(site.namespace.name(), pod)), &status)?;
    }
    assert!(site.want(&three("store"))?.migrate(&[])?.contains("and delete the unready ones"));
    site.deploy()?;
    site.take_up("--resume")?;
    site.ensure_settled_on(&volumes)
}

#[test]
fn a_resize_that_fails_is_named_while_the_run_waits() -> Result<()> {
    let mut site = Site::new(Helm4, Policies::Off, &[set("db", "data")])?;
    site.want(&[edited(set("db", "data"), &[(SIZE, json!("200Gi"))])])?;
    let mut migration = Background::start(&mut site.on_renders(&["migrate", "--yes"])?)?;
    assert!(migration.wait_for("failed to grow PVC data-db-1")?.contains("volume resize failed"));
    assert!(!migration.interrupt()?.contains("is stopped"));
    Ok(())
}

#[test]
fn a_write_of_the_way_back_that_would_be_refused_stops_the_migration_before_it_begins() -> Result<()> {
    let mut site = Site::new(Helm4, Policies::Off, &web("data"))?;
    let name = site.namespace.name().to_owned();
    let object = |kind: &str, spec: Value| json!({"apiVersion": "admissionregistration.k8s.io/v1", "kind": kind, "metadata": {"name": name}, "spec": spec});
    let rule = json!({"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["persistentvolumeclaims"]});
    let validation =
        json!({"expression": format!("request.namespace != '{name}' || request.name != 'data'"), "message": "retired"});
    let policy = object(
        "ValidatingAdmissionPolicy",
        json!({"matchConstraints": {"resourceRules": [rule]}, "validations": [validation]}),
    );
    let binding =
        object("ValidatingAdmissionPolicyBinding", json!({"policyName": name, "validationActions": ["Deny"]}));
    exits(CLEAN, &site.want(&web("files"))?.on_renders(&["migrate", "--dry-run"])?)?;

    site.namespace.apply(&format!("{policy}\n{binding}"), &[])?.success()?;
    let path = format!("{}?dryRun=All", Resource::CLAIMS.path(&name));
    wait_until("the policy to hold", || {
        Ok(site.namespace.api().send("POST", &path, &claim("data"))?.message().contains("retired"))
    })?;
    site.refuses(&[], &["would refuse to create PersistentVolumeClaim data", "retired"])
}
