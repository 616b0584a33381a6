//! Plans the growth of an operator's claims, with the operator paused while its StatefulSets are replaced.

use statewarden::{
    Kind,
    internals::{Json, succession::OperatedGrowth},
};

use super::{
    Halt,
    draft::Draft,
    replacement,
    steps::{Edit, Replace, SpecChange},
};

const PAUSED: &str = "spec.paused";

pub(super) fn plan(planned: OperatedGrowth, draft: &mut Draft) -> Result<(), Halt> {
    let OperatedGrowth { resource, patch, size, sets, growth } = planned;
    if !resource.is_stored() || resource.is_terminating() {
        return Err(Halt(format!("{resource} could not be read from the cluster, or is being deleted.")));
    }
    draft.grow(growth);
    // In one write, so that the operator never acts on the new size while it has the old StatefulSet.
    let purposes = [
        &format!("pause it, and ask for {}", size.scalar().unwrap_or_default()),
        "give it its old size, and let it go on",
    ];
    draft.add(Edit::of(resource, patch.with(PAUSED, Json::Bool(true)), purposes));
    for name in sets {
        let Some(set) = draft.view.find(Kind::StatefulSet, &name)? else { continue };
        let grown = |template: &Json| template.with("spec.resources.requests.storage", size.clone());
        let fields = Json::map([(
            "volumeClaimTemplates",
            set.at("spec.volumeClaimTemplates").items().iter().map(grown).collect(),
        )]);
        let volumes = replacement::retain_exposed(&set, &set, draft)?;
        draft.add(Replace::of(
            &set,
            Some(SpecChange { fields, pod_labels: Json::Null, omits_replicas: false }),
            volumes,
        ));
        draft.touched.push(set);
    }
    let paused = resource.with_json(resource.json().with(PAUSED, Json::Bool(true)));
    draft.add(Edit::of(&paused, Json::Null.with(PAUSED, resource.at(PAUSED).clone()), ["let it go on", "pause it"]));
    draft.touched.push(resource.clone());
    draft.warn(format!(
        "No pod of {resource} restarts. A deploy of its old size would delete them all: put the new one in Git."
    ));
    Ok(())
}
