//! No module judges a Job's update, so here the library gets the two manifests, as it does in the CLI.

use anyhow::Result;
use serde_json::{Value, json};
use statewarden::{Applier, Deploy, NoCluster, Object, Settings, Severity, judge};
use statewarden_e2e::control_plane::{Resource, name_of};

use super::edits::Table;
use super::judges::{Judges, NAMESPACE};
use super::{EDITS_PER_OBJECT, OBJECTS, Tally, brief, random, valid};

#[test]
fn the_library_and_the_api_server_agree() -> Result<()> {
    let (judges, table, mut rng) = (Judges::start()?, Table::parse(include_str!("jobs.yaml"))?, random()?);
    let api = judges.api();

    let mut tally = Tally::default();
    for number in 0..OBJECTS {
        let manifest = valid(api, Resource::JOBS, || (table.object(&mut rng, &format!("subject-{number}")), ()))?.0;
        api.create(&Resource::JOBS.path(NAMESPACE), &manifest)?;
        let path = Resource::JOBS.object(NAMESPACE, name_of(&manifest));
        let live = api.patch(&format!("{path}/status"), &json!({"status": table.status(&mut rng)}))?;
        for _ in 0..EDITS_PER_OBJECT {
            let (edited, edits) = valid(api, Resource::JOBS, || table.edit(&mut rng, &manifest))?;
            let server = api.send("PATCH", &format!("{path}?dryRun=All"), &merge_patch(&manifest, &edited))?;
            match (server.is_success(), refusal(&edited, &manifest, &live, judges.settings())?) {
                (true, None) => tally.accepted += 1,
                (false, Some(_)) => tally.refused += 1,
                (_, library) => tally.disagreements.push(format!(
                    "the server says {:.300}\n  the library {library:?}\n  edits: {}\n  of: {}",
                    server.message(),
                    edits.join(", "),
                    brief(&live)
                )),
            }
        }
    }
    tally.conclude(Resource::JOBS);
    Ok(())
}

/// The new manifest, with a null for each key that it has dropped.
fn merge_patch(old: &Value, new: &Value) -> Value {
    let (Some(old_keys), Some(new_keys)) = (old.as_object(), new.as_object()) else { return new.clone() };
    old_keys.keys().chain(new_keys.keys()).map(|key| (key, merge_patch(&old[key], &new[key]))).collect()
}

fn refusal(new: &Value, deployed: &Value, live: &Value, settings: &Settings) -> Result<Option<String>> {
    let read = |value| Object::from_value(value).map(|object| object.in_namespace(NAMESPACE));
    let deploy = Deploy::new(&NoCluster, settings).applying(Applier::Client);
    let change = deploy.apply(&read(new)?, Some(&read(deployed)?), Some(&read(live)?));
    let findings = judge(&[change], &NoCluster, &NoCluster, settings);
    Ok(findings.into_iter().find(|finding| finding.severity == Severity::Error).map(|finding| finding.message))
}
