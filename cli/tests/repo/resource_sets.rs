//! flux-operator's ResourceSet.

use crate::{Repo, samples::*};

const SET: &str = "apps/set.yaml";
const CLAIMS: &str = "\
apiVersion: fluxcd.controlplane.io/v1
kind: ResourceSet
metadata: {name: claims, namespace: shop}
spec:
  inputsFrom: [{selector: {matchLabels: {for: claims}}}]
  resourcesTemplate: |
    <<- range $name := inputs.names >>
    ---
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: << $name | slugify >>, annotations: {a: '{{ b }}'}}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 5Gi}}}
    <<- end >>
";
const PROVIDER: &str = "{apiVersion: fluxcd.controlplane.io/v1, kind: ResourceSetInputProvider, metadata: {name: names, \
    namespace: shop, labels: {for: claims}},\n spec: {type: Static, defaultValues: {names: [Old Files, cache]}}}";

fn with_claims() -> Repo {
    Repo::with(flux(files([(SET, CLAIMS), ("apps/names.yaml", PROVIDER)])))
}

#[test]
fn an_input_that_goes_takes_its_claim_along_unless_the_operators_own_annotation_keeps_it() {
    for (annotation, is_kept) in [("kustomize.toolkit.fluxcd.io/prune", false), ("fluxcd.controlplane.io/prune", true)]
    {
        let repo = with_claims();
        repo.edit(SET, "{a: ", &format!("{{{annotation}: disabled, a: ")).commit();
        let run = repo.edit("apps/names.yaml", "Old Files, ", "").check();
        if is_kept {
            run.finds(&[]);
        } else {
            run.finds(&["error claim-removed apps/names.yaml:2"])
                .saying("shop/old-files")
                .saying("fluxcd.controlplane.io/prune");
        }
    }
}

#[test]
fn removing_the_set_or_its_provider_deletes_what_it_made() {
    with_claims().remove(SET).check().finds(&["error owner-deletes-claims apps/set.yaml"]);
    let run = with_claims().remove("apps/names.yaml").check();
    run.finds(&["error claim-removed apps/names.yaml"; 2]);
}

fn releases(inputs: &str) -> String {
    let release = HELM_RELEASE.replace("name: db", "name: db-<< inputs.id >>")
        + "  values:\n    tag: << inputs.tag | quote >>\n    persistence: << inputs.keep >>\n";
    let release = release.trim_end().replace('\n', "\n    ");
    format!(
        "apiVersion: fluxcd.controlplane.io/v1\nkind: ResourceSet\nmetadata: {{name: db, namespace: shop}}\nspec:\n  {inputs}\n  resources:\n  - {release}\n"
    )
}

#[test]
fn the_units_that_it_makes_are_followed() {
    let repo = Repo::with(flux(files([(SET, &releases("inputs: [{id: a, tag: '16.4', keep: true}]"))])));
    repo.edit(SET, "16.4", "17.2").check().finds(&["error engine-step-fails apps/set.yaml:5"]);
    repo.edit(SET, "17.2', keep: true", "16.4', keep: false").check().finds(&["error claim-removed apps/set.yaml:5"]);
}

#[test]
fn a_provider_that_asks_a_service_has_unknown_inputs_and_one_of_pull_requests_fails_nothing() {
    for (kind, found) in [("OCIArtifactTag", &["error claim-removed apps/names.yaml"][..]), ("GitHubPullRequest", &[])]
    {
        let provider = PROVIDER.replace("Static", kind).replace("names: [Old Files, cache]", "keep: true");
        let repo =
            Repo::with(flux(files([(SET, &releases("inputsFrom: [{name: names}]")), ("apps/names.yaml", &provider)])));
        repo.edit("apps/names.yaml", "true", "false").check().finds(found);
    }
}
