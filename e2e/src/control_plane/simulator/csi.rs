//! A block storage driver with its sidecars: it provisions, attaches, resizes and deletes volumes.
//!
//! Only the volumes of a class that names a file system have disks. The others exist in the API alone.

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::{Mirror, path_of, set_status, write};
use crate::containers::Disk;
use crate::control_plane::{Api, Resource, items, text};

/// The simulated driver. Its CSIDriver object says that volumes must be attached.
pub const DRIVER: &str = "disk.csi.example.com";
/// The default StorageClass. Its volumes grow up to 100Gi; beyond that a resize fails with [`RESIZE_ERROR`].
pub const GROWABLE_CLASS: &str = "growable";
/// A StorageClass that does not allow expansion.
pub const FIXED_CLASS: &str = "fixed";
/// A StorageClass whose volumes have disks. They grow once no container uses them.
pub const DISK_CLASS: &str = "ext4";
/// Like [`DISK_CLASS`], but does not allow expansion.
pub const FIXED_DISK_CLASS: &str = "ext4-fixed";
/// Like [`FIXED_DISK_CLASS`], but waits for the first consumer, and its volumes stay on that pod's node.
pub const LOCAL_DISK_CLASS: &str = "ext4-local";
/// What the driver says when a resize fails.
pub const RESIZE_ERROR: &str = "rpc error: code = Unknown desc = volume resize failed";

/// The driver fails to delete a volume with this annotation.
const UNDELETABLE: &str = "test.example.com/undeletable";
const FILE_SYSTEM: &str = "csi.storage.k8s.io/fstype";
const LARGEST_VOLUME: u64 = 100 << 30;

pub(super) fn install(api: &Api) -> Result<()> {
    let driver = json!({"metadata": {"name": DRIVER}, "spec": {"attachRequired": true}});
    api.create(&Resource::CSI_DRIVERS.path(""), &driver)?;
    let annotations =
        json!({"storageclass.kubernetes.io/is-default-class": "true", "resize.topolvm.io/enabled": "true"});
    let growable = json!({
        "metadata": {"name": GROWABLE_CLASS, "annotations": annotations},
        "provisioner": DRIVER,
        "allowVolumeExpansion": true,
    });
    let fixed = json!({"metadata": {"name": FIXED_CLASS}, "provisioner": DRIVER});
    for class in [growable, fixed] {
        api.create(&Resource::STORAGE_CLASSES.path(""), &class)?;
    }
    Ok(())
}

pub fn install_disk_classes(api: &Api) -> Result<()> {
    let classes = [
        (DISK_CLASS, true, "Immediate"),
        (FIXED_DISK_CLASS, false, "Immediate"),
        (LOCAL_DISK_CLASS, false, "WaitForFirstConsumer"),
    ];
    for (name, expands, binding) in classes {
        let class = json!({
            "metadata": {"name": name},
            "provisioner": DRIVER,
            "parameters": {FILE_SYSTEM: "ext4"},
            "allowVolumeExpansion": expands,
            "volumeBindingMode": binding,
        });
        api.ensure(&Resource::STORAGE_CLASSES.path(""), &class)?;
    }
    Ok(())
}

pub(super) fn sync_claim(api: &Api, mirror: &Mirror, claim: &Value) -> Result<()> {
    let is_ours = claim["metadata"]["annotations"]["volume.kubernetes.io/storage-provisioner"] == DRIVER;
    let provisioned = || format!("pvc-{}", text(&claim["metadata"]["uid"]));
    let volume_name = claim["spec"]["volumeName"].as_str().map_or_else(provisioned, str::to_owned);
    match (text(&claim["status"]["phase"]), mirror.get(Resource::VOLUMES, "", &volume_name)) {
        ("Pending", None) if is_ours => provision(api, claim, &volume_name),
        ("Bound", Some(volume)) => resize(api, claim, volume),
        _ => Ok(()),
    }
}

pub(super) fn sync_volume(api: &Api, volume: &Value) -> Result<()> {
    let is_due = volume["spec"]["csi"]["driver"] == DRIVER
        && volume["status"]["phase"] == "Released"
        && volume["spec"]["persistentVolumeReclaimPolicy"] == "Delete"
        && volume["metadata"]["deletionTimestamp"].is_null()
        && volume["metadata"]["annotations"][UNDELETABLE].is_null();
    if !is_due {
        return Ok(());
    }
    Disk::delete(text(&volume["spec"]["csi"]["volumeHandle"]));
    write(api, "DELETE", &path_of(Resource::VOLUMES, volume), &Value::Null)
}

pub(super) fn sync_attachment(api: &Api, attachment: &Value) -> Result<()> {
    if attachment["status"]["attached"] == true {
        return Ok(());
    }
    set_status(api, Resource::VOLUME_ATTACHMENTS, attachment, json!({"attached": true}))
}

fn provision(api: &Api, claim: &Value, volume_name: &str) -> Result<()> {
    let (metadata, spec) = (&claim["metadata"], &claim["spec"]);
    let mut volume = json!({
        "metadata": {"name": volume_name, "annotations": {"pv.kubernetes.io/provisioned-by": DRIVER}},
        "spec": {
            "accessModes": spec["accessModes"],
            "capacity": {"storage": spec["resources"]["requests"]["storage"]},
            "claimRef": {"namespace": metadata["namespace"], "name": metadata["name"], "uid": metadata["uid"]},
            "csi": {"driver": DRIVER, "volumeHandle": volume_name},
            "persistentVolumeReclaimPolicy": "Delete",
            "storageClassName": spec["storageClassName"],
            "volumeMode": spec["volumeMode"],
        },
    });
    let class = api.find(&Resource::STORAGE_CLASSES.object("", text(&spec["storageClassName"])))?.unwrap_or_default();
    if class["parameters"][FILE_SYSTEM] == "ext4" {
        if class["volumeBindingMode"] == "WaitForFirstConsumer" {
            let Some(node) = metadata["annotations"].get("volume.kubernetes.io/selected-node") else { return Ok(()) };
            let on_node = json!({"key": "kubernetes.io/hostname", "operator": "In", "values": [node]});
            volume["spec"]["nodeAffinity"] =
                json!({"required": {"nodeSelectorTerms": [{"matchExpressions": [on_node]}]}});
        }
        volume["spec"]["csi"]["fsType"] = json!("ext4");
        Disk::create(volume_name, bytes(&spec["resources"]["requests"]["storage"])?)?;
    }
    write(api, "POST", &Resource::VOLUMES.path(""), &volume)
}

fn resize(api: &Api, claim: &Value, volume: &Value) -> Result<()> {
    let wanted = &claim["spec"]["resources"]["requests"]["storage"];
    let capacity = &claim["status"]["capacity"]["storage"];
    if wanted == capacity || bytes(wanted)? <= bytes(capacity)? {
        return Ok(());
    }
    if bytes(wanted)? > LARGEST_VOLUME {
        return fail_resize(api, claim, wanted);
    }
    let handle = text(&volume["spec"]["csi"]["volumeHandle"]);
    if Disk::find(handle).is_some() && !Disk::try_grow(handle, bytes(wanted)?)? {
        return Ok(());
    }
    write(api, "PATCH", &path_of(Resource::VOLUMES, volume), &json!({"spec": {"capacity": {"storage": wanted}}}))?;
    let status = json!({
        "capacity": {"storage": wanted},
        "allocatedResources": {"storage": wanted},
        "allocatedResourceStatuses": null,
        "conditions": null,
    });
    set_status(api, Resource::CLAIMS, claim, status)
}

/// The status that external-resizer leaves after an error that it keeps retrying.
fn fail_resize(api: &Api, claim: &Value, wanted: &Value) -> Result<()> {
    if items(&claim["status"]["conditions"]).iter().any(|condition| condition["type"] == "ControllerResizeError") {
        return Ok(());
    }
    let status = json!({
        "allocatedResources": {"storage": wanted},
        "allocatedResourceStatuses": {"storage": "ControllerResizeInProgress"},
        "conditions": [
            {"type": "Resizing", "status": "True"},
            {"type": "ControllerResizeError", "status": "True", "message": RESIZE_ERROR},
        ],
    });
    set_status(api, Resource::CLAIMS, claim, status)
}

fn bytes(quantity: &Value) -> Result<u64> {
    let in_unit = |(unit, size): (_, u64)| Some(text(quantity).strip_suffix(unit)?.parse::<u64>().ok()? * size);
    let binary = [("Ki", 1 << 10), ("Mi", 1 << 20), ("Gi", 1 << 30), ("Ti", 1 << 40)];
    let decimal = [("", 1), ("k", 1_000), ("M", 1_000_000), ("G", 1_000_000_000)];
    let bytes = binary.into_iter().chain(decimal).find_map(in_unit);
    bytes.with_context(|| format!("the simulated driver cannot read the size {quantity}"))
}
