//! Plays a story in a namespace of its own.

use std::collections::BTreeSet;
use std::fs;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use statewarden_e2e::control_plane::{ControlPlane, DRIVER, Namespace, Outcome, Resource, items, run, text, wait_for};
use tempfile::NamedTempFile;

use super::story::{Act, Check, Request};
use super::volumes;
use crate::cli::{file, statewarden};
use crate::scenarios::Policies;
use crate::scenarios::release::{ChartRelease, Client, printed_commands};

/// How each kind of step shows in a command. The first that matches counts.
const SIGNS: [(&str, &str); 14] = [
    ("GrowClaim", r#"{"storage":"#),
    ("AllowExpansion", "allowVolumeExpansion"),
    ("RetainVolume", "persistentVolumeReclaimPolicy"),
    ("RetainClaims", "persistentVolumeClaimRetentionPolicy"),
    ("ReplaceStrategy", r#"{"strategy":"#),
    ("RemoveVolume", r#""$patch":"delete""#),
    ("Unhook", "/hook- "),
    ("HandOver", "release-name="),
    ("HandOver", "managed-by=Helm"),
    ("Keep", " annotate "),
    ("RelabelPod", " label pod "),
    ("OrphanSet", "--cascade=orphan"),
    ("ReplacePod", " delete pod "),
    ("Delete", " delete "),
];

pub struct Stage<'a> {
    rule: &'a str,
    client: Client,
    namespace: Namespace<'static>,
    deployed: String,
    checked: String,
    /// Every volume that a pod has mounted.
    volumes: BTreeSet<String>,
}

impl<'a> Stage<'a> {
    pub fn new(rule: &'a str, client: Client) -> Result<Self> {
        let namespace = ControlPlane::shared()?.namespace("advice")?;
        let class =
            json!({"metadata": {"name": namespace.name()}, "provisioner": DRIVER, "allowVolumeExpansion": true});
        namespace.api().create(&Resource::STORAGE_CLASSES.path(""), &class)?;
        Ok(Self { rule, client, namespace, deployed: String::new(), checked: String::new(), volumes: BTreeSet::new() })
    }

    pub fn play(mut self, acts: &[Act]) -> Result<()> {
        for (position, act) in acts.iter().enumerate() {
            self.perform(act).with_context(|| format!("in act {}", position + 1))?;
        }
        volumes::ensure_still_mounted(&self.namespace, &self.volumes)
    }

    fn perform(&mut self, act: &Act) -> Result<()> {
        match act {
            Act::Deploy(objects) => self.finish(self.render(objects)),
            Act::Finish => self.finish(self.checked.clone()),
            Act::Botch(objects) => {
                self.deployed = self.render(objects);
                self.deploy(&self.deployed)?.success().map(drop)
            }
            Act::Scan { steps } => self.take(&wait_for("the scan's commands", || self.scanned_fix())?, false, steps),
            Act::Run(line) => self.shell(line)?.success().map(drop),
            Act::Follow(check) => self.follow(check),
            Act::Heed { request, steps } => {
                Policies::Bundled.guard(&self.namespace)?;
                let answer = match request {
                    Request::Run(line) => self.shell(line)?,
                    Request::Deploy(objects) => self.deploy(&self.render(objects))?,
                };
                let Outcome { status, stderr, .. } = answer.saying(&format!("[{}]", self.rule))?;
                // A denial is repeated in the warnings.
                let warning = format!("Warning: [{}]", self.rule);
                self.take(&if status.success() { stderr.replace(&warning, "") } else { stderr }, false, steps)
            }
        }
    }

    fn finish(&mut self, render: String) -> Result<()> {
        self.deploy(&render)?.success()?;
        self.deployed = render;
        self.volumes.extend(volumes::mounted(&self.namespace)?);
        Ok(())
    }

    fn deploy(&self, render: &str) -> Result<Outcome> {
        let manifests = file(render)?;
        let release = ChartRelease::new(&self.namespace, self.client, "plain");
        release.deploy(&[&format!("--set-file=manifests={}", manifests.path().display())])
    }

    fn follow(&mut self, check: &Check) -> Result<()> {
        let render = file(self.render(&check.render))?;
        let finding = self.finding(check, &render, &[])?.context("the rule found nothing")?;
        let fix = text(&finding["fix"]);
        ensure!(fix.contains(&check.says), "{fix}");
        self.finding(check, &render, &["--fix"])?;
        self.checked = fs::read_to_string(&render)?;
        if check.deploys_first {
            self.deploy(&self.checked)?.success()?;
        }
        self.take(fix, self.checked != self.render(&check.render), &check.steps)?;

        let left = self.finding(check, &render, &[])?.filter(|left| left["severity"] == finding["severity"]);
        ensure!(left.is_none() == check.clears, "after the steps, the rule finds {left:#?}");
        Ok(())
    }

    /// The deployer is left for `check` to tell from the live objects.
    fn finding(&self, check: &Check, render: &NamedTempFile, flags: &[&str]) -> Result<Option<Value>> {
        let old = file(check.from.as_ref().map_or_else(|| self.deployed.clone(), |objects| self.render(objects)))?;
        let mut command =
            statewarden(self.namespace.plane(), &["check", "--format=json", "-n", self.namespace.name()])?;
        command.arg(render.path()).arg("--from").arg(old.path()).args(&check.flags).args(flags);
        let outcome = run(command.args(check.from.is_none().then_some("--live")))?;
        let report: Value = serde_json::from_str(&outcome.stdout).with_context(|| format!("{outcome:#?}"))?;
        Ok(items(&report["findings"]).iter().find(|finding| finding["rule"] == self.rule).cloned())
    }

    fn scanned_fix(&self) -> Result<Option<String>> {
        let impatient = file("stuck: {afterSeconds: 0}")?;
        let mut scan = statewarden(self.namespace.plane(), &["scan", "--format=json", "-n", self.namespace.name()])?;
        let report: Value = serde_json::from_str(&run(scan.arg("--config").arg(impatient.path()))?.stdout)?;
        let own = items(&report["findings"]).iter().filter(|finding| finding["rule"] == self.rule);
        let fixes = own.map(|finding| text(&finding["fix"])).collect::<Vec<_>>().join("\n");
        Ok(Some(fixes).filter(|fixes| printed_commands(fixes).next().is_some()))
    }

    fn take(&self, advice: &str, has_edits: bool, expected: &BTreeSet<String>) -> Result<()> {
        let mut taken: BTreeSet<_> = has_edits.then(|| "EditManifest".to_owned()).into_iter().collect();
        for command in printed_commands(advice) {
            let (kind, _) = SIGNS.iter().find(|(_, sign)| command.contains(sign)).context(command.to_owned())?;
            self.namespace.shell(&format!("RELEASE={}\n{command}", ChartRelease::NAME))?.success()?;
            taken.insert((*kind).to_owned());
        }
        ensure!(taken == *expected, "expected the steps {expected:?} in:\n{advice}");
        Ok(())
    }

    fn shell(&self, line: &str) -> Result<Outcome> {
        let kubectl = format!(r#"kubectl() {{ command kubectl -n {} "$@"; }}"#, self.namespace.name());
        self.namespace.shell(&format!("{kubectl}\n{}", self.filled_in(line)))
    }

    fn render(&self, objects: &[Value]) -> String {
        let document = |mut object: Value| {
            object["metadata"]["namespace"] = self.namespace.name().into();
            format!("---\n{}", serde_saphyr::to_string(&object).expect("JSON is YAML"))
        };
        let text: String = statewarden_cases::build_all(objects).into_iter().map(document).collect();
        self.filled_in(&text.replace("storageClassName: disk", "storageClassName: $CLASS"))
    }

    fn filled_in(&self, text: &str) -> String {
        text.replace("$CLASS", self.namespace.name())
            .replace("$VOLUME", self.volumes.first().map_or("", String::as_str))
    }
}
