//! `check`

use serde::{Deserialize, Serialize};
use serde_json::Value;
use statewarden::Applier;
use statewarden_manifests::{
    Caveats, InputError, LocatedFinding, Manifests, Source, Upgrade, Waived, caveats, check, locate, parse_namespace,
    waive,
};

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
    today: String,
}

#[derive(Serialize)]
pub struct Report {
    findings: Vec<LocatedFinding>,
    waived: Vec<Waived>,
    notes: Vec<String>,
    overridden: Vec<InputError>,
    objects: usize,
    existing: usize,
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

    let namespace = parse_namespace(arguments.namespace.as_deref().unwrap_or("default")).map_err(blame("namespace"))?;
    let mut reader = Reader::new(&namespace);
    let [new, deployed, existing] =
        [arguments.manifests, arguments.from, arguments.with].map(|texts| reader.read(texts));
    reader.ensure_sound()?;
    ensure_something_to_judge(&new, &deployed)?;

    let mut upgrade = Upgrade::new(new.objects());
    upgrade.deployed = deployed.objects();
    upgrade.existing = existing.objects();
    upgrade.applier = applier;
    let mut findings = check(&upgrade, &settings);
    let Caveats { warnings, mut notes } = caveats(&mut findings, &new, &deployed, &existing);
    let mut findings = locate(findings, &[&new, &deployed, &existing]);
    // Only the positions that the caller can look up are kept.
    for location in findings.iter_mut().flat_map(|located| [&mut located.location, &mut located.related]) {
        location.take_if(|location| !reader.has_lines(&location.file));
    }
    let with_usable_line = |notice: &InputError| {
        if reader.has_lines(&notice.file) { notice.clone() } else { input::without_line(notice.clone()) }
    };
    let overridden = warnings.iter().map(with_usable_line).collect();
    let (waived, on_waivers) = waive(&mut findings, new.objects(), &settings, &arguments.today);
    notes.extend(on_waivers);
    let existing = count_existing(&new, &existing);
    Ok(Report { findings, waived, notes, overridden, objects: new.objects().len(), existing })
}

/// An object of a kind that no rule knows is not compared with its live state.
fn count_existing(new: &Manifests, existing: &Manifests) -> usize {
    new.objects().iter().filter(|object| object.kind().is_some() && existing.contains(&object.id())).count()
}

fn applier(name: Option<&str>) -> Outcome<Applier> {
    match name {
        None => Ok(Applier::Auto),
        Some("server") => Ok(Applier::Server),
        Some("client") => Ok(Applier::Client),
        Some(other) => Err(format!("{other:?} is neither \"server\" nor \"client\"")).map_err(blame("apply")),
    }
}

fn ensure_something_to_judge(new: &Manifests, deployed: &Manifests) -> Outcome<()> {
    if new.objects().is_empty() {
        let lookalike = new.sources().iter().find_map(Source::lookalike);
        let causes: String = new.notes().chain(lookalike).map(|note| format!(": {note}")).collect();
        return Err(vec![InputError::new("manifests", format!("no Kubernetes objects{causes}"))]);
    }
    // Judging an upgrade as a first install would pass everything that `from` is there to catch.
    if !deployed.sources().is_empty() && !deployed.sources().iter().any(Source::has_manifests) {
        return Err(vec![InputError::new("from", "no Kubernetes objects: for a first install, leave it out")]);
    }
    Ok(())
}
