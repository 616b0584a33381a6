//! Which cluster to read, and as whom, by kubectl's conventions.

use std::env;
use std::net::IpAddr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::builder::NonEmptyStringValueParser;
use kube::Config;
use kube::config::{Kubeconfig, KubeconfigError};

/// kubectl's flags for choosing a cluster.
#[derive(clap::Args, Clone, Default)]
#[group(id = "cluster")]
pub struct Flags {
    /// The kubeconfig to use [default: the files in KUBECONFIG, or ~/.kube/config]
    #[arg(long, value_name = "FILE")]
    pub kubeconfig: Option<PathBuf>,
    /// The kubeconfig's context [default: its current one]
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    pub context: Option<String>,
}

impl Flags {
    /// The words that give another command these flags.
    pub fn words(&self) -> Vec<String> {
        let kubeconfig = self.kubeconfig.as_ref().map(|path| path.display().to_string());
        let given = [("--kubeconfig", kubeconfig), ("--context", self.context.clone())].into_iter();
        given.filter_map(|(flag, value)| Some([flag.to_owned(), value?])).flatten().collect()
    }
}

/// What Helm's `--kube-*` flags put in place of the kubeconfig's values.
#[derive(Default)]
pub struct Overrides {
    pub server: Option<String>,
    pub token: Option<String>,
    pub user: Option<String>,
    pub groups: Option<Vec<String>>,
    pub authority: Option<PathBuf>,
    pub server_name: Option<String>,
    pub insecure: bool,
}

pub struct Target {
    pub flags: Flags,
    pub overrides: Overrides,
}

impl From<&Flags> for Target {
    fn from(flags: &Flags) -> Self {
        Self { flags: flags.clone(), overrides: Overrides::default() }
    }
}

impl Target {
    pub(super) fn config(&self) -> Result<Config> {
        let kubeconfig = self.kubeconfig()?;
        let context = self.flags.context.clone().or(kubeconfig.current_context.clone());
        let mut config = match (context.filter(|name| !name.is_empty()), &self.overrides.server) {
            (Some(name), _) => select(kubeconfig, name)?,
            (None, Some(server)) => Config::new(address(server)?),
            (None, None) if kubeconfig.contexts.is_empty() => Config::incluster().map_err(|_| {
                anyhow!("no cluster to read: pass --kubeconfig, set KUBECONFIG or write ~/.kube/config")
            })?,
            (None, None) => bail!("the kubeconfig has no current context: choose one of {}", contexts(&kubeconfig)),
        };
        self.overrides.apply(&mut config)?;
        if bypasses_proxy(&config) {
            config.proxy_url = None;
        }
        Ok(config)
    }

    /// The start of a kubectl command that reaches this cluster, and not whichever is current.
    pub(super) fn kubectl(&self) -> String {
        let flags = [
            ("kubeconfig", self.flags.kubeconfig.as_ref().map(|path| path.display().to_string())),
            ("context", self.flags.context.clone()),
            ("server", self.overrides.server.clone()),
        ];
        let given = flags
            .into_iter()
            .filter_map(|(flag, value)| Some(format!(" --{flag}={}", shlex::try_quote(&value?).ok()?)));
        format!("kubectl{}", given.collect::<String>())
    }

    /// A file that is named by the flag must exist. The others need not, and the first to set a value wins.
    fn kubeconfig(&self) -> Result<Kubeconfig> {
        if let Some(path) = &self.flags.kubeconfig {
            return read(path);
        }
        let paths: Vec<_> = match env::var_os("KUBECONFIG").filter(|list| !list.is_empty()) {
            Some(list) => env::split_paths(&list).collect(),
            None => env::home_dir().map(|home| home.join(".kube").join("config")).into_iter().collect(),
        };
        let mut present = paths.iter().filter(|path| path.exists());
        present.try_fold(Kubeconfig::default(), |merged, path| Ok(merged.merge(read(path)?)?))
    }
}

impl Overrides {
    fn apply(&self, config: &mut Config) -> Result<()> {
        if let Some(server) = &self.server {
            config.cluster_url = address(server)?;
        }
        let user = &mut config.auth_info;
        if let Some(token) = &self.token {
            user.token = Some(token.as_str().into());
            (user.token_file, user.exec, user.auth_provider) = (None, None, None);
        }
        user.impersonate = self.user.clone().or(user.impersonate.take());
        user.impersonate_groups = self.groups.clone().or(user.impersonate_groups.take());
        config.root_cert_file = self.authority.clone().or(config.root_cert_file.take());
        config.tls_server_name = self.server_name.clone().or(config.tls_server_name.take());
        config.accept_invalid_certs |= self.insecure;
        Ok(())
    }
}

fn read(path: &Path) -> Result<Kubeconfig> {
    let mut kubeconfig = Kubeconfig::read_from(path).map_err(|error| match error {
        // The parser's own message quotes the lines around the fault, which may hold credentials.
        KubeconfigError::Parse(fault) => {
            let line = fault.location().map(|at| format!(":{}", at.line())).unwrap_or_default();
            anyhow!("{}{line}: not a valid kubeconfig", path.display())
        }
        KubeconfigError::ReadConfig(cause, _) => anyhow!("{}: {cause}", path.display()),
        error => anyhow!("{}: {error}", path.display()),
    })?;
    // kubectl writes "" for none, which must not hide the choice in a later file.
    kubeconfig.current_context.take_if(|name| name.is_empty());
    Ok(kubeconfig)
}

fn select(mut kubeconfig: Kubeconfig, name: String) -> Result<Config> {
    let exists = kubeconfig.contexts.iter().any(|context| context.name == name);
    ensure!(exists, "the kubeconfig has no context {name:?}; it has {}", contexts(&kubeconfig));
    kubeconfig.current_context = Some(name);
    let mut config = Config::try_from(kubeconfig).map_err(|error| anyhow!("cannot use the kubeconfig: {error}"))?;
    if config.default_namespace.is_empty() {
        config.default_namespace = "default".into();
    }
    Ok(config)
}

fn contexts(kubeconfig: &Kubeconfig) -> String {
    let names: Vec<_> = kubeconfig.contexts.iter().map(|context| context.name.as_str()).collect();
    if names.is_empty() { "none".into() } else { names.join(", ") }
}

fn address(server: &str) -> Result<http::Uri> {
    server.parse().with_context(|| format!("{server:?} is not the URL of a server"))
}

/// kubectl never sends a request for this machine to the environment's proxy, which local clusters rely on.
fn bypasses_proxy(config: &Config) -> bool {
    let host = config.cluster_url.host().unwrap_or_default().trim_matches(['[', ']']);
    let is_local = host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback());
    let is_chosen = |variable| env::var(variable).is_ok_and(|proxy| proxy.parse().ok() == config.proxy_url);
    is_local && ["HTTPS_PROXY", "https_proxy"].into_iter().any(is_chosen)
}
