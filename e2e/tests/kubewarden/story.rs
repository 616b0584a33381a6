//! An installation's life, in the order of docs/install.md.

use anyhow::{Result, ensure};
use serde_json::json;
use statewarden::Policy;
use statewarden_e2e::control_plane::{Helm, Outcome, Resource, text, wait_until};

use crate::installation::{Kubewarden, POLICIES};
use crate::reports::{self, Mode};
use crate::{audit, manual, registry};

const MONITOR: &str = "statewarden-monitor";
const PROTECT: &str = "statewarden-protect";

/// What becomes of a faulty PVC.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Answer {
    Silence,
    Warning,
    Denial,
}

pub fn play(kubewarden: &Kubewarden) -> Result<()> {
    let user = User(kubewarden);
    user.installs()?;
    user.monitors()?;
    user.protects()?;
    user.deploys_while_policy_server_hangs()?;
    user.upgrades()?;
    user.splits()?;
    user.goes_back_and_adds_a_release()?;
    user.turns_it_off()?;
    user.installs_without_helm()
}

struct User<'a>(&'a Kubewarden);

impl User<'_> {
    fn installs(&self) -> Result<()> {
        let pushed = self.follows("make push")?.stdout;
        self.follows("helm install statewarden")?;
        self.0.wait_until_serving(&[MONITOR])?;
        let status = self.follows("kubectl get clusteradmissionpolicies")?.stdout;
        ensure!(status.contains(MONITOR) && status.contains("active"), "{status}");

        let webhook = &self.0.webhooks()?[MONITOR];
        ensure!(webhook["failurePolicy"] == "Ignore" && webhook["timeoutSeconds"] == 10, "{webhook}");
        let policy = self.0.plane.api().get(&POLICIES.object("", MONITOR))?;
        let module = text(&policy["spec"]["module"]);
        ensure!(pushed.contains(module), "{module} is not among:\n{pushed}");
        registry::assert_runs_in_kwctl(self.0.plane, module)
    }

    fn monitors(&self) -> Result<()> {
        self.gets("default", Answer::Warning)?;
        reports::assert_caught(self.0.plane, Mode::Monitor)?;
        let log = self.0.kubelet.logs()?;
        let is_logged = |line: &str| line.contains("policy evaluation (monitor mode)") && line.contains("[hook-claim-");
        ensure!(log.lines().any(is_logged), "policy-server did not log what it would have denied");
        audit::assert_reports_the_damage(self.0)
    }

    fn protects(&self) -> Result<()> {
        self.follows("--set mode=protect")?;
        self.0.wait_until_serving(&[PROTECT])?;
        self.gets("default", Answer::Denial)?;
        self.gets("kube-system", Answer::Silence)?;
        self.gets("kubewarden", Answer::Silence)?;
        reports::assert_caught(self.0.plane, Mode::Protect)
    }

    fn deploys_while_policy_server_hangs(&self) -> Result<()> {
        self.0.kubelet.signal_policy_server("STOP")?;
        let answer = self.tries("default")?;
        ensure!(answer == Answer::Silence, "a policy-server that hangs caused a {answer:?}");
        self.0.kubelet.signal_policy_server("CONT")?;
        self.gets("default", Answer::Denial)
    }

    /// First in the wrong order, with a tag that is not pushed yet.
    fn upgrades(&self) -> Result<()> {
        self.sets("tag=unpushed")?;
        wait_until("the pull to fail", || Ok(self.0.kubelet.logs()?.contains("manifest unknown")))?;
        self.gets("default", Answer::Denial)?;
        // The policy's status hides this, so the manual has another command.
        let policy = self.0.plane.api().get(&POLICIES.object("", PROTECT))?;
        ensure!(policy["status"]["policyStatus"] == "active", "{policy}");
        let rollout = format!("{} --timeout=2s", manual::command("rollout status")?);
        manual::paste(self.0.plane, Helm::V4, &rollout)?.failure()?.saying("timed out")?;

        self.follows("TAG=trial")?;
        let notes = self.sets("tag=trial")?.stdout;
        ensure!(
            notes.contains(&manual::command("rollout status")?),
            "the chart's notes differ from the manual:\n{notes}"
        );
        self.0.wait_until_serving(&[PROTECT])?;
        self.follows("rollout status")?;
        self.gets("default", Answer::Denial)
    }

    fn splits(&self) -> Result<()> {
        self.sets("split=true")?;
        let policies = Policy::ALL.iter().filter(|policy| **policy != Policy::All);
        let mut names: Vec<_> = policies.map(|policy| format!("statewarden-{}-protect", policy.name())).collect();
        names.sort();
        self.0.wait_until_serving(&names.iter().map(String::as_str).collect::<Vec<_>>())?;
        self.gets("default", Answer::Denial)?;
        reports::assert_caught(self.0.plane, Mode::Protect)
    }

    fn goes_back_and_adds_a_release(&self) -> Result<()> {
        self.sets("mode=monitor,split=false")?;
        manual::paste(self.0.plane, Helm::V3, &manual::command("helm install guarded")?)?.success()?;
        self.0.wait_until_serving(&["guarded-statewarden-protect", MONITOR])?;
        let guarded = self.0.plane.namespace("guarded")?;
        guarded.kubectl(&["label", "namespace", guarded.name(), "example.com/guarded=yes"])?.success()?;
        self.gets(guarded.name(), Answer::Denial)?;
        self.gets("default", Answer::Warning)?;
        manual::paste(self.0.plane, Helm::V3, "helm uninstall guarded --namespace kubewarden")?.success().map(drop)
    }

    fn turns_it_off(&self) -> Result<()> {
        self.follows("kubectl delete clusteradmissionpolicies")?;
        ensure!(self.0.webhooks()?.is_empty(), "a webhook is left");
        self.gets("default", Answer::Silence)?;

        let upgrade = manual::command("helm upgrade")?.replace("--set mode=protect", "");
        manual::paste(self.0.plane, Helm::V4, &upgrade)?.success()?;
        self.0.wait_until_serving(&[MONITOR])?;
        self.gets("default", Answer::Warning)?;

        self.follows("helm uninstall")?;
        self.0.wait_until_serving(&[])?;
        self.gets("default", Answer::Silence)?;
        let account = self.0.plane.service_account("kubewarden", "policy-server")?;
        let reply = account.api.send("GET", &Resource::CLAIMS.object("default", "any"), &json!(null))?;
        ensure!(reply.code == 403, "policy-server may still read PVCs: {reply:?}");
        Ok(())
    }

    fn installs_without_helm(&self) -> Result<()> {
        let apply = manual::command("deploy/statewarden.yaml")?;
        manual::paste(self.0.plane, Helm::V4, &apply)?.success()?;
        self.0.wait_until_serving(&[MONITOR])?;
        self.gets("default", Answer::Warning)?;

        manual::paste(self.0.plane, Helm::V4, &apply.replace("monitor", "protect"))?.success()?;
        self.follows("kubectl delete clusteradmissionpolicy ")?;
        self.0.wait_until_serving(&[PROTECT])?;
        self.gets("default", Answer::Denial)
    }

    /// Runs the manual's command that has these words.
    fn follows(&self, words: &str) -> Result<Outcome> {
        manual::paste(self.0.plane, Helm::V4, &manual::command(words)?)?.success()
    }

    /// Runs the manual's `helm upgrade` with other values.
    fn sets(&self, values: &str) -> Result<Outcome> {
        let upgrade = manual::command("helm upgrade")?.replace("mode=protect", values);
        manual::paste(self.0.plane, Helm::V4, &upgrade)?.success()
    }

    /// The API server takes up a changed webhook a moment after it is stored.
    fn gets(&self, namespace: &str, answer: Answer) -> Result<()> {
        wait_until(&format!("{answer:?} in {namespace}"), || Ok(self.tries(namespace)? == answer))
    }

    fn tries(&self, namespace: &str) -> Result<Answer> {
        const RULE: &str = "[claim-size-typo]";
        let claim = json!({
            "metadata": {"name": "probe"},
            "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "100m"}}},
        });
        let path = format!("{}?dryRun=All", Resource::CLAIMS.path(namespace));
        let reply = self.0.plane.api().send("POST", &path, &claim)?;
        if reply.message().contains(RULE) {
            return Ok(Answer::Denial);
        }
        let is_warned = reply.warnings.iter().any(|warning| warning.contains(RULE));
        reply.success()?;
        Ok(if is_warned { Answer::Warning } else { Answer::Silence })
    }
}
