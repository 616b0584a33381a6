//! From `make push` to the denial in Kubewarden's own programs, by the commands of docs/install.md.
//!
//! It needs those programs on `PATH`, and `STATEWARDEN_KUBEWARDEN_CHARTS` to name the `charts` folder of their source.

mod audit;
mod container;
mod installation;
mod kubelet;
mod manual;
mod proxy;
mod registry;
mod reports;
mod story;

use std::env;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};
use statewarden::Policy;
use statewarden_e2e::built;
use statewarden_e2e::isolation::{find_or_skip, with_loopback_only};

use installation::Kubewarden;
use registry::Registry;

const NAME: &str = "the installation in Kubewarden";
const PROGRAMS: [&str; 4] = ["kubewarden-controller", "policy-server", "audit-scanner", "kwctl"];
const CHARTS: &str = "STATEWARDEN_KUBEWARDEN_CHARTS";

#[test]
fn the_manual_leads_from_the_chart_to_the_denial() -> Result<()> {
    if find_or_skip(NAME, PROGRAMS)?.is_none() {
        return Ok(());
    }
    let Some(charts) = env::var_os(CHARTS) else {
        return Ok(writeln!(io::stderr(), "SKIPPED: {NAME}, as {CHARTS} is not set")?);
    };
    // These may download something, so they come while there is a network.
    built::module(Policy::All)?;
    let registry = Registry::install_tools()?;

    with_loopback_only(|| {
        let _registry = Registry::start(&registry)?;
        let kubewarden = Kubewarden::install(Path::new(&charts))?;
        story::play(&kubewarden).with_context(|| kubewarden.kubelet.last_words())
    })
}
