//! Asks Helm what an upgrade would apply, and what it would compare that with.
//!
//! The render comes from Helm's own dry run, so reused values, `.Release`, `.Capabilities`, `lookup` and
//! post-renderers are as in the real upgrade.

mod connection;
mod release;
mod words;

use std::env;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use statewarden::{Applier, Deployer, KubeVersion, Settings};
use statewarden_manifests::Source;
use statewarden_planner::dry_run::ServerCheck;

pub use words::Words;

use self::connection::Connection;
use self::release::{DryRunRelease, Listed, baseline};
use crate::input::Input;
use crate::job::Job;
use crate::live::{Live, Target};

/// These come before the user's words, where a flag that lacks its value cannot swallow them.
const DRY_RUN: [&str; 4] = ["upgrade", "--dry-run=server", "--install", "--output=json"];

/// The switches of `helm upgrade` that `helm template` refuses.
const UPGRADE_SWITCHES: [&str; 6] =
    ["--install", "-i", "--cleanup-on-fail", "--reuse-values", "--reset-values", "--reset-then-reuse-values"];

const FORCE_SWITCHES: [&str; 2] = ["--force", "--force-replace"];
const TAKE_OWNERSHIP: &str = "--take-ownership";

const TEMPLATE_NOTE: &str = "the cluster lacks a CRD that the chart uses, so `helm template` rendered it: \
    `lookup` found nothing, and `.Capabilities` listed only built-in APIs";

pub struct Helm {
    words: Words,
    connection: Connection,
    with_hooks: bool,
}

/// The two sides of an upgrade, as YAML with their hooks.
#[derive(Default)]
pub struct HelmUpgrade {
    new: String,
    /// Empty for a first install.
    deployed: String,
    /// The release's name, where Helm has told it.
    pub release: Option<String>,
    /// The release's namespace, unless that is left to the context.
    namespace: Option<String>,
    applier: Applier,
    takes_ownership: bool,
    is_by_helm4: bool,
    /// Why Helm refuses the upgrade unless it is told to take objects over.
    refusal: Option<anyhow::Error>,
    pub notes: Vec<String>,
    /// If the namespace has no such release: its name or, where Helm has not told it, the words that may be.
    pub first_install_of: Option<Vec<String>>,
}

impl HelmUpgrade {
    pub fn namespace<'a>(&'a self, live: &'a Live) -> &'a str {
        self.namespace.as_deref().unwrap_or(live.namespace())
    }

    pub fn needs_adoption(&self) -> bool {
        self.refusal.is_some()
    }

    /// Helm names only the first object that it may not take over. Its refusal stands unless that is one of `claims`.
    pub fn ensure_refusal_is_for<'a>(&self, mut claims: impl Iterator<Item = &'a String>) -> Result<()> {
        let Some(refusal) = &self.refusal else { return Ok(()) };
        let is_named = |claim| refusal.to_string().contains(&format!("PersistentVolumeClaim {claim:?}"));
        ensure!(claims.any(is_named), "{refusal:#}");
        Ok(())
    }

    pub fn job<'a>(&self, live: &'a Live, mut settings: Settings) -> Job<'a> {
        settings.kube_version = live.version();
        settings.deployer = Some(Deployer::Helm);
        let input = |name, text: &str| Input::from(Source::parse(name, text, self.namespace(live)));
        Job {
            new: input("<new>", &self.new),
            deployed: input("<deployed>", &self.deployed),
            existing: Input::default(),
            second_render: Input::default(),
            live: Some(live),
            applier: self.applier,
            takes_ownership: self.takes_ownership,
            settings,
        }
    }
}

impl Helm {
    /// `words` are the arguments of `helm upgrade`.
    pub fn new(mut words: Words) -> Result<Self> {
        let connection = Connection::take_from(&mut words)?;
        let with_hooks = !words.take_switch("--no-hooks");
        // `--dry-run=none` would make the upgrade real, and a hidden Secret would look removed.
        words.take_switch("--dry-run");
        words.take_switch("--hide-secret");
        words.take_values(&["--output", "-o"])?;
        ensure!(words.as_slice().len() >= 2, "name a release and a chart, as for `helm upgrade`");
        Ok(Self { words, connection, with_hooks })
    }

    /// The cluster that Helm will reach.
    pub fn target(&self) -> Target {
        self.connection.target()
    }

    /// Reaches that cluster. Doing so before Helm does gives up on a silent server sooner, and signs in for both.
    pub fn connect(&mut self) -> Result<Live> {
        let live = Live::connect(&self.target())?;
        self.connection.sign_in(live.plugin_token());
        Ok(live)
    }

    /// A dry run against the server, with the flags that bear on its answers.
    pub fn server_check<'a>(&self, server: &'a Live, plan: &HelmUpgrade) -> ServerCheck<'a> {
        let [forces_conflicts, creates_namespace] =
            ["--force-conflicts", "--create-namespace"].map(|switch| self.words.has_any_switch(&[switch]));
        ServerCheck { server, forces_conflicts, creates_namespace, replaces_strictly: plan.is_by_helm4 }
    }

    /// The namespace that a flag or a variable names.
    pub fn namespace(&self) -> Option<String> {
        self.connection.namespace()
    }

    /// If Helm refuses an object that is not marked as the release's, this becomes an upgrade that takes it over.
    pub fn plan(&mut self, version: KubeVersion) -> Result<HelmUpgrade> {
        let refusal = match self.plan_as_given(version) {
            Err(error) if error.to_string().contains("invalid ownership metadata") => error,
            planned => return planned,
        };
        if self.words.names_a_stream() {
            return Err(refusal);
        }
        self.words.take_switch(TAKE_OWNERSHIP);
        self.words = Words::new(&[&[TAKE_OWNERSHIP.to_owned()], self.words.as_slice()].concat());
        match self.plan_as_given(version) {
            Ok(plan) => Ok(HelmUpgrade { refusal: Some(refusal), ..plan }),
            // Helm got the flag in 3.17.
            Err(error) if error.to_string().contains("unknown flag") => Err(refusal),
            Err(error) => Err(error),
        }
    }

    fn plan_as_given(&self, version: KubeVersion) -> Result<HelmUpgrade> {
        let release = match self.run(&DRY_RUN, self.words.as_slice()) {
            Ok(output) => DryRunRelease::parse(&output)?,
            Err(error) if install_lacks_definitions(&error) && !self.words.names_a_stream() => {
                return self.plan_from_template(version);
            }
            Err(error) => return Err(error),
        };
        let (new, deployed) = (release.render(self.with_hooks), self.deployed_before(&release)?);
        let first_install_of = (release.revision == 1).then(|| vec![release.name.clone()]);
        Ok(HelmUpgrade {
            new,
            deployed,
            applier: self.applier(&release)?,
            takes_ownership: self.words.has_any_switch(&[TAKE_OWNERSHIP]),
            is_by_helm4: release.is_by_helm4(),
            release: Some(release.name),
            namespace: Some(release.namespace),
            refusal: None,
            notes: Vec::new(),
            first_install_of,
        })
    }

    /// Helm 4's dry run ends before `Update` in `pkg/kube/client.go`, which refuses to replace and apply server-side.
    fn applier(&self, release: &DryRunRelease) -> Result<Applier> {
        let forces = self.words.has_any_switch(&FORCE_SWITCHES);
        if !release.is_server_side() {
            return Ok(if forces { Applier::Replace } else { Applier::Client });
        }
        ensure!(
            !forces || release.revision == 1,
            "this upgrade will fail with \"cannot use server-side apply and force replace together\", as release {:?} \
             is applied server-side. Leave out --force-replace or --force. To overwrite fields that others have \
             changed, pass --force-conflicts",
            release.name
        );
        Ok(Applier::Server)
    }

    /// What the upgrade would apply a moment later. None if its values can be read only once.
    pub fn render_again(&self) -> Result<Option<String>> {
        if self.words.names_a_stream() {
            return Ok(None);
        }
        Ok(Some(DryRunRelease::parse(&self.run(&DRY_RUN, self.words.as_slice())?)?.render(self.with_hooks)))
    }

    /// A note on a release that the namespace lacks, or an error if `-n` was most likely forgotten.
    pub fn explain_absence(&self, names: &[String], namespace: &str) -> Result<String> {
        let release = if let [name] = names { format!("release {name:?}") } else { "such release".to_owned() };
        let absence = format!("namespace {namespace:?} has no {release}");
        let note = format!("{absence}, so this was checked as a first install");
        let Ok(others) = self.namespaces_with(names) else {
            return Ok(format!("{note}; other namespaces could not be searched for it"));
        };
        let Some(first) = others.first() else { return Ok(note) };
        let elsewhere = format!("there is one in {}: to check its upgrade, pass -n {first}", others.join(", "));
        let installs = self.words.has_any_switch(&["--install", "-i"]);
        ensure!(
            installs || self.connection.namespace().is_some(),
            "{absence}, but {elsewhere}. For a first install here, pass --install"
        );
        Ok(format!("{note}; {elsewhere}"))
    }

    fn namespaces_with(&self, names: &[String]) -> Result<Vec<String>> {
        // The filter keeps the answer within Helm's page. Its dots match too much, so the names are compared again.
        let filter = format!("--filter=^({})$", names.join("|"));
        let listed: Vec<Listed> =
            serde_json::from_str(&self.run(&["list", "--all-namespaces", "--output=json", &filter], &[])?)?;
        Ok(listed.into_iter().filter(|found| names.contains(&found.name)).map(|found| found.namespace).collect())
    }

    fn deployed_before(&self, release: &DryRunRelease) -> Result<String> {
        if release.revision == 1 {
            return Ok(String::new());
        }
        let subject = [release.name.clone(), format!("--namespace={}", release.namespace)];
        let history = self.run(&["history", "--output=json", &format!("--max={}", release.revision)], &subject)?;
        let history: Vec<_> = serde_json::from_str(&history).context("cannot read Helm's history")?;
        let revision = format!("--revision={}", baseline(&history).context("Helm's history is empty")?);
        let mut text = self.run(&["get", "manifest", &revision], &subject)?;
        if self.with_hooks {
            text += &self.run(&["get", "hooks", &revision], &subject)?;
        }
        Ok(text)
    }

    /// A dry run does not install the chart's `crds/`, and then refuses the resources that need them.
    fn plan_from_template(&self, version: KubeVersion) -> Result<HelmUpgrade> {
        let mut words = self.words.clone();
        for switch in UPGRADE_SWITCHES {
            words.take_switch(switch);
        }
        words.take_values(&["--history-max", "--server-side"])?;
        let (version, hooks) = (format!("--kube-version={version}"), format!("--no-hooks={}", !self.with_hooks));
        let output = self.run(&["template", &version, &hooks], words.as_slice())?;
        let new = output.split_inclusive('\n').skip_while(|line| line.trim_end() != "---").collect();
        Ok(HelmUpgrade {
            new,
            namespace: self.connection.namespace(),
            takes_ownership: self.words.has_any_switch(&[TAKE_OWNERSHIP]),
            notes: vec![TEMPLATE_NOTE.into()],
            first_install_of: Some(words.possible_release_names()),
            ..HelmUpgrade::default()
        })
    }

    fn run(&self, command: &[&str], arguments: &[String]) -> Result<String> {
        let program = env::var_os("HELM_BIN").filter(|path| !path.is_empty()).unwrap_or("helm".into());
        let mut helm = Command::new(&program);
        helm.args(command).args(arguments).envs(&self.connection.variables).stdin(Stdio::inherit());
        let output = helm.output().with_context(|| format!("cannot run {program:?}: install Helm, or set HELM_BIN"))?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "`helm {}` failed:\n{}", command.join(" "), complaint.trim_end());
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}

/// An upgrade says "new release manifest" or "current release manifest", and fails for real too.
fn install_lacks_definitions(error: &anyhow::Error) -> bool {
    let message = error.to_string();
    message.contains("objects from release manifest") && message.contains("ensure CRDs are installed first")
}
