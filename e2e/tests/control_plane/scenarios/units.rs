//! Deleting what has a tool deploy PVCs, with a CRD that stands in for Flux's. `make test-deployers` runs Flux itself.

use anyhow::Result;
use rstest::rstest;
use serde_json::json;

use super::Policies::{self, Bundled, Split};
use super::operators::install;
use crate::cli::objects::{claim, create_bound, with};

#[rstest]
fn a_kustomization_with_a_protected_pvc_may_go_once_the_advice_is_followed(
    #[values(Bundled, Split)] policies: Policies,
) -> Result<()> {
    const API_VERSION: &str = "kustomize.toolkit.fluxcd.io/v1";
    let namespace = policies.namespace("unit")?;
    install(&namespace, API_VERSION, "Kustomization")?;
    let protected = with(claim("data", "1Gi"), json!({"metadata": {"labels": {"statewarden/protect": "true"}}}));
    create_bound(&namespace, &protected)?;
    let entry = json!({"id": format!("{}_data__PersistentVolumeClaim", namespace.name()), "v": "v1"});
    let unit = json!({
        "apiVersion": API_VERSION, "kind": "Kustomization", "metadata": {"name": "apps"},
        "spec": {"prune": true}, "status": {"inventory": {"entries": [entry]}},
    });
    namespace.apply(&unit.to_string(), &[])?.success()?;

    let delete = || namespace.kubectl(&["delete", "kustomization", "apps"]);
    delete()?.failure()?.saying("[owner-deletes-claims]")?.saying("kustomize.toolkit.fluxcd.io/prune: disabled")?;
    let keep = "kustomize.toolkit.fluxcd.io/prune=disabled";
    namespace.kubectl(&["annotate", "pvc", "data", keep, "--field-manager=flux-client-side-apply"])?.success()?;
    delete()?.success().map(drop)
}
