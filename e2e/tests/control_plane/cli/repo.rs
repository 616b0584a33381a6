//! `repo --live`

use std::fs;

use anyhow::Result;
use serde_json::json;
use statewarden_e2e::control_plane::run;

use super::objects::{claim, create_bound};
use super::{CLEAN, FINDINGS, Report, namespace, statewarden};

#[test]
fn a_removed_namespace_is_judged_by_the_claims_that_only_the_cluster_shows() -> Result<()> {
    let namespace = namespace("repo")?;
    create_bound(&namespace, &claim("data", "1Gi"))?;
    let (plane, folder) = (namespace.plane(), tempfile::tempdir()?);
    let manifest = folder.path().join("namespace.yaml");
    let object = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace.name()}});
    fs::write(&manifest, object.to_string())?;
    for arguments in ["init", "add .", "-c user.name=test -c user.email=test@example.com commit --message=start"] {
        run(plane.command("git")?.current_dir(&folder).args(arguments.split(' ')))?.success()?;
    }
    fs::remove_file(manifest)?;
    fs::write(folder.path().join("statewarden.yaml"), "deployer: flux")?;

    let mut repo = statewarden(plane, &["repo", "--base=HEAD"])?;
    let report = Report::of(CLEAN, repo.current_dir(&folder))?;
    assert_eq!(report.findings(), [format!("note owner-deletes-claims {}", namespace.name())]);

    let mut repo = statewarden(plane, &["repo", "--base=HEAD", "--live"])?;
    let report = Report::of(FINDINGS, repo.current_dir(&folder))?;
    assert!(report.message("owner-deletes-claims")?.contains(&format!("PVC {}/data", namespace.name())));
    Ok(())
}
