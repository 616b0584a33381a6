//! Rules see the objects that they need from units which do not change.

use crate::{Repo, samples::*};

const VOLUME: &str = "{apiVersion: v1, kind: PersistentVolume, metadata: {name: disk}, spec: {storageClassName: manual, \
    accessModes: [ReadWriteOnce], capacity: {storage: 5Gi}, persistentVolumeReclaimPolicy: Retain, nfs: {server: nas, path: /a}}}";

/// With `own` in the Kustomization `apps`, and `other` in a Kustomization of its own.
fn beside(own: &str, other: &str) -> Repo {
    Repo::with(flux(files([
        ("apps/own.yaml", &own.replacen("metadata:\n", "metadata:\n  namespace: shop\n", 1)),
        ("clusters/prod/platform.yaml", &kustomization("platform", "platform")),
        ("platform/other.yaml", other),
    ])))
}

#[test]
fn a_quota() {
    let quota = "{apiVersion: v1, kind: ResourceQuota, metadata: {name: disks, namespace: shop}, spec: {hard: {requests.storage: 8Gi}}}";
    let repo = beside(CLAIM, quota);
    repo.edit("apps/own.yaml", "5Gi", "9Gi").check().finds(&["error does-not-fit apps/own.yaml"]);
}

#[test]
fn a_node_that_is_labelled_here_and_sized_by_the_cluster() {
    let node = "{apiVersion: v1, kind: Node, metadata: {name: small}, status: {allocatable: {cpu: '2', memory: 4Gi}}}";
    let repo = beside(DATABASE, "{apiVersion: v1, kind: Node, metadata: {name: small, labels: {disk: ssd}}}");
    repo.put("../node.yaml", node);
    repo.edit("apps/own.yaml", "16.4\n", "16.4\n          resources: {requests: {memory: 8Gi}}\n");
    repo.run("--base main --format json --with ../node.yaml --all").finds(&["warning does-not-fit apps/own.yaml"]);
}

#[test]
fn a_volume() {
    let repo = beside(&format!("{CLAIM}  storageClassName: manual\n"), VOLUME);
    repo.remove("apps/own.yaml").check().finds(&["warning claim-removed apps/own.yaml"]).saying("is retained");
}

#[test]
fn a_volume_in_the_values_of_a_downloaded_chart() {
    let release = HELM_RELEASE
        .replace("namespace: shop", "namespace: storage")
        .replace("charts/db", "raw")
        .replace("GitRepository, name: flux-system", "HelmRepository, name: acme");
    let repo = beside(&format!("{CLAIM}  volumeName: disk\n"), &format!("{release}  values: {{object: {VOLUME}}}\n"));
    repo.put("../copy/Chart.yaml", "{apiVersion: v2, name: raw, version: 1.0.0}");
    repo.put("../copy/templates/a.yaml", "{{ toYaml .Values.object }}");
    repo.put("statewarden.yaml", "charts: {acme/raw: ../copy}").commit();
    repo.remove("apps/own.yaml").check().finds(&["warning claim-removed apps/own.yaml"]).saying("is retained");
}

#[test]
fn a_volume_that_a_unit_takes_over() {
    let claim = format!("{CLAIM}  volumeName: disk\n");
    let repo = Repo::with(flux(files([("old/claim.yaml", &claim), ("old/volume.yaml", VOLUME)])));
    repo.remove("old/claim.yaml").remove("old/volume.yaml").put("apps/volume.yaml", VOLUME);
    repo.check().finds(&["warning claim-removed old/claim.yaml"]).saying("is retained");
}
