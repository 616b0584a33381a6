//! Has Helmfile list the releases of an environment, with their values. It renders no chart.

use std::{path::Path, sync::LazyLock};

use anyhow::{Result, ensure};
use regex::Regex;
use serde_json::{Value, json};
use statewarden::Deployer;

use super::{
    sandbox::{self, Needs},
    scratch::Scratch,
};
use crate::{
    actions::pattern,
    data, paths,
    units::{HelmfileBuild, helmfile_release},
};

/// With this in place of every chart, Helmfile downloads none, and still prints the name of each.
const CHART: &str = ".git/chart";
const SOURCE: &str = "\n---\n#  Source: ";
/// Each takes another run.
const MAX_MISSING: usize = 20;

static MISSING: LazyLock<Regex> = LazyLock::new(|| pattern(r#": values file matching "([^"*]+)" does not exist"#));

pub(super) fn releases(build: &HelmfileBuild) -> Result<Vec<Value>> {
    ensure!(
        sandbox::is_enforced(),
        "a helmfile can run any program, and this kernel cannot confine it: use Linux 5.13 or later"
    );
    let mut scratch = Scratch::new()?;
    for (path, blob) in &build.files {
        scratch.write(path, blob.bytes(path)?)?;
    }
    scratch.write(&paths::child(CHART, "Chart.yaml"), b"{apiVersion: v2, name: none, version: 1.0.0}")?;
    let root = scratch.path().canonicalize()?;
    let mut stand_in =
        |path: &str| scratch.write(path, json!({helmfile_release::MISSING: path}).to_string().as_bytes());
    build.missing.iter().try_for_each(|path| stand_in(path))?;

    // This command reads the values of the releases that are not installed too, which may have none.
    let mut printed = run(build, &root);
    for _ in 0..MAX_MISSING {
        let Err(error) = &printed else { break };
        let missing = MISSING
            .captures(&error.to_string())
            .and_then(|found| paths::join(paths::parent(&build.path), &found[1]).ok());
        if missing.is_none_or(|path| stand_in(&path).is_err()) {
            break;
        }
        printed = run(build, &root);
    }
    let mut releases = Vec::new();
    for state in format!("\n{}", printed?).split(SOURCE).skip(1) {
        let (file, state) = state.split_once('\n').unwrap_or_default();
        let file = paths::from_root(file.trim_start_matches(&*root.to_string_lossy()))?;
        releases
            .extend(helmfile_release::releases_in(&data::map_in("Helmfile's output", state)?, paths::parent(&file))?);
    }
    for release in &mut releases {
        release["spec"][helmfile_release::DEPLOYER] = build.deployer.map(Deployer::name).into();
    }
    Ok(releases)
}

fn run(build: &HelmfileBuild, root: &Path) -> Result<String> {
    let (helm, temporary) = (sandbox::locate("helm")?, tempfile::tempdir()?);
    let own = [
        format!("--file=./{}", paths::name(&build.path)),
        format!("--environment={}", build.environment),
        format!("--chart={}", root.join(CHART).display()),
        format!("--helm-binary={}", helm.display()),
    ];
    let fixed = ["--allow-no-matching-release", "--quiet", "build", "--embed-values"].map(str::to_owned);
    let home = temporary.path().display().to_string();
    // The older YAML library reads values as Helm does: `no` is false, and a key may come twice.
    let settings = [("HOME", &*home), ("TMPDIR", &home), ("HELMFILE_GO_YAML_V3", "false")];
    let given = build.variables.iter().map(|(name, value)| (name.as_str(), value.as_str()));
    let environment: Vec<_> = given.chain(settings).collect();
    let needs = Needs { environment: &environment, program: Some(&helm), writable: Some(temporary.path()) };
    sandbox::run_with("helmfile", &[own, fixed].concat(), root, paths::parent(&build.path), needs)
}
