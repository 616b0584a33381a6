//! Helm's settings for reaching a cluster.
//!
//! Each has a flag and a variable, and a plugin gets only the variable. Flags become variables here, so that every
//! run of Helm and our own client reach the same cluster as the same user.

use std::collections::BTreeMap;
use std::env;
use std::path::PathBuf;

use anyhow::Result;

use super::words::{Words, is_true};
use crate::live::{Flags, Overrides, Target};

const NAMESPACE: &str = "HELM_NAMESPACE";
const KUBECONFIG: &str = "KUBECONFIG";
const CONTEXT: &str = "HELM_KUBECONTEXT";
const SERVER: &str = "HELM_KUBEAPISERVER";
const TOKEN: &str = "HELM_KUBETOKEN";
const USER: &str = "HELM_KUBEASUSER";
const GROUPS: &str = "HELM_KUBEASGROUPS";
const AUTHORITY: &str = "HELM_KUBECAFILE";
const SERVER_NAME: &str = "HELM_KUBETLS_SERVER_NAME";
const INSECURE: &str = "HELM_KUBEINSECURE_SKIP_TLS_VERIFY";

const SINGLE_VALUES: [(&[&str], &str); 8] = [
    (&["--namespace", "-n"], NAMESPACE),
    (&["--kubeconfig"], KUBECONFIG),
    (&["--kube-context"], CONTEXT),
    (&["--kube-apiserver"], SERVER),
    (&["--kube-token"], TOKEN),
    (&["--kube-as-user"], USER),
    (&["--kube-ca-file"], AUTHORITY),
    (&["--kube-tls-server-name"], SERVER_NAME),
];

pub struct Connection {
    /// The variables that flags have set.
    pub variables: BTreeMap<&'static str, String>,
}

impl Connection {
    pub fn take_from(words: &mut Words) -> Result<Self> {
        let mut variables = BTreeMap::new();
        for (names, variable) in SINGLE_VALUES {
            variables.extend(words.take_values(names)?.pop().map(|value| (variable, value)));
        }
        let groups = words.take_values(&["--kube-as-group"])?;
        if !groups.is_empty() {
            variables.insert(GROUPS, groups.join(","));
        }
        if words.take_switch("--kube-insecure-skip-tls-verify") {
            variables.insert(INSECURE, "true".into());
        }
        // An empty `--kubeconfig` means none was given, and must not hide the variable.
        variables.retain(|variable, value| *variable != KUBECONFIG || !value.is_empty());
        Ok(Self { variables })
    }

    /// With a token, Helm runs no credential plugin.
    pub fn sign_in(&mut self, token: Option<String>) {
        self.variables.extend(token.map(|token| (TOKEN, token)));
    }

    pub fn namespace(&self) -> Option<String> {
        self.value(NAMESPACE)
    }

    pub fn target(&self) -> Target {
        let overrides = Overrides {
            server: self.value(SERVER),
            token: self.value(TOKEN),
            user: self.value(USER),
            groups: self.value(GROUPS).map(|groups| groups.split(',').map(str::to_owned).collect()),
            authority: self.value(AUTHORITY).map(PathBuf::from),
            server_name: self.value(SERVER_NAME),
            insecure: self.value(INSECURE).is_some_and(|value| is_true(&value)),
        };
        Target { flags: Flags { kubeconfig: self.named_kubeconfig(), context: self.value(CONTEXT) }, overrides }
    }

    /// A plugin cannot tell whether a lone file in KUBECONFIG came from the flag, so it takes it that it did.
    fn named_kubeconfig(&self) -> Option<PathBuf> {
        let is_named = self.variables.contains_key(KUBECONFIG) || env::var_os("HELM_PLUGIN_NAME").is_some();
        let list = self.value(KUBECONFIG)?;
        (is_named && env::split_paths(&list).count() == 1).then(|| list.into())
    }

    fn value(&self, variable: &str) -> Option<String> {
        self.variables.get(variable).cloned().or_else(|| env::var(variable).ok()).filter(|value| !value.is_empty())
    }
}
