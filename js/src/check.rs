//! `check`

use serde::{Deserialize, Serialize};
use serde_json::Value;
use statewarden::Applier;
use statewarden_manifests::{InputError, LocatedFinding, Manifests, Source, Upgrade, check, locate};

use crate::{
    Outcome,
    input::{self, Reader, Text, blame},
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Arguments {
    manifests: Vec<Text>,
    #[serde(default)]
    from: Vec<Text>,
    #[serde(default)]
    with: Vec<Text>,
    namespace: Option<String>,
    kube_version: Option<String>,
    deployer: Option<String>,
    apply: Option<String>,
    settings: Option<Value>,
}

#[derive(Serialize)]
pub struct Report {
    findings: Vec<LocatedFinding>,
    overridden: Vec<InputError>,
    objects: usize,
}

pub fn run(arguments: Arguments) -> Outcome<Report> {
    let mut settings = input::settings(arguments.settings)?;
    if let Some(version) = arguments.kube_version {
        settings.kube_version = version.parse().map_err(blame("kubeVersion"))?;
    }
    if let Some(deployer) = arguments.deployer {
        settings.deployer = Some(deployer.parse().map_err(blame("deployer"))?);
    }
    let applier = applier(arguments.apply.as_deref())?;

    let mut reader = Reader::new(namespace(arguments.namespace.as_deref())?);
    let [new, deployed, existing] =
        [arguments.manifests, arguments.from, arguments.with].map(|texts| reader.read(texts));
    reader.ensure_sound()?;
    ensure_something_to_judge(&new, &deployed)?;

    let mut upgrade = Upgrade::new(new.objects());
    upgrade.deployed = deployed.objects();
    upgrade.existing = existing.objects();
    upgrade.applier = applier;
    let findings = locate(check(&upgrade, &settings), &[&new, &deployed, &existing]);
    Ok(Report { findings, overridden: new.overridden().to_vec(), objects: new.objects().len() }.with_lines_of(&reader))
}

fn applier(name: Option<&str>) -> Outcome<Applier> {
    match name {
        None => Ok(Applier::Auto),
        Some("server") => Ok(Applier::Server),
        Some("client") => Ok(Applier::Client),
        Some(other) => Err(format!("{other:?} is neither \"server\" nor \"client\"")).map_err(blame("apply")),
    }
}

fn namespace(name: Option<&str>) -> Outcome<&str> {
    match name {
        Some("") => Err(vec![InputError::new("namespace", "is empty")]),
        name => Ok(name.unwrap_or("default")),
    }
}

fn ensure_something_to_judge(new: &Manifests, deployed: &Manifests) -> Outcome<()> {
    if new.objects().is_empty() {
        return Err(vec![InputError::new("manifests", "no Kubernetes objects")]);
    }
    // Judging an upgrade as a first install would pass everything that `from` is there to catch.
    if !deployed.sources().is_empty() && !deployed.sources().iter().any(Source::has_manifests) {
        return Err(vec![InputError::new("from", "no Kubernetes objects: for a first install, leave it out")]);
    }
    Ok(())
}

impl Report {
    /// Keeps only the positions that the caller can look up.
    fn with_lines_of(mut self, reader: &Reader) -> Self {
        for located in &mut self.findings {
            for location in [&mut located.location, &mut located.related] {
                location.take_if(|location| !reader.has_lines(&location.file));
            }
        }
        for notice in self.overridden.iter_mut().filter(|notice| !reader.has_lines(&notice.file)) {
            *notice = input::without_line(notice.clone());
        }
        self
    }
}
