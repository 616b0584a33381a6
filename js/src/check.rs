//! `check`

use serde::{Deserialize, Serialize};
use serde_json::Value;
use statewarden::Applier;
use statewarden_manifests::{
    InputError, LocatedFinding, Manifests, Source, Upgrade, Waived, check, explain_namespaces, locate, waive,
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

    let mut reader = Reader::new(namespace(arguments.namespace.as_deref())?);
    let [new, deployed, existing] =
        [arguments.manifests, arguments.from, arguments.with].map(|texts| reader.read(texts));
    reader.ensure_sound()?;
    ensure_something_to_judge(&new, &deployed)?;

    let mut upgrade = Upgrade::new(new.objects());
    upgrade.deployed = deployed.objects();
    upgrade.existing = existing.objects();
    upgrade.applier = applier;
    let mut findings = check(&upgrade, &settings);
    let unpaired = explain_namespaces(&mut findings, &new, &deployed);
    let inputs = [&new, &deployed, &existing];
    let mut findings = locate(findings, &inputs);
    // Only the positions that the caller can look up are kept.
    for location in findings.iter_mut().flat_map(|located| [&mut located.location, &mut located.related]) {
        location.take_if(|location| !reader.has_lines(&location.file));
    }
    let with_usable_line = |notice: &InputError| {
        if reader.has_lines(&notice.file) { notice.clone() } else { input::without_line(notice.clone()) }
    };
    let overridden = new.overridden().iter().map(with_usable_line).collect();
    let (waived, notes) = waive(&mut findings, new.objects(), &settings, &arguments.today);
    let notes = inputs.into_iter().flat_map(Manifests::notes).chain(unpaired).chain(notes).collect();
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

fn namespace(name: Option<&str>) -> Outcome<&str> {
    let name = name.unwrap_or("default");
    if name.is_empty() {
        return Err(vec![InputError::new("namespace", "is empty")]);
    }
    if !is_dns_label(name) {
        let form = "use at most 63 lower-case letters, digits and hyphens, with no hyphen at either end";
        return Err(vec![InputError::new("namespace", format!("{name:?} cannot be a namespace's name: {form}"))]);
    }
    Ok(name)
}

fn is_dns_label(name: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    name.len() <= 63 && name.bytes().all(is_allowed) && !name.starts_with('-') && !name.ends_with('-')
}

fn ensure_something_to_judge(new: &Manifests, deployed: &Manifests) -> Outcome<()> {
    if new.objects().is_empty() {
        let causes: String = new.notes().map(|note| format!(": {note}")).collect();
        return Err(vec![InputError::new("manifests", format!("no Kubernetes objects{causes}"))]);
    }
    // Judging an upgrade as a first install would pass everything that `from` is there to catch.
    if !deployed.sources().is_empty() && !deployed.sources().iter().any(Source::has_manifests) {
        return Err(vec![InputError::new("from", "no Kubernetes objects: for a first install, leave it out")]);
    }
    Ok(())
}
