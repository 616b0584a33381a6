//! What happens when a second pod wants a claim that only one node can use.

use std::cell::LazyCell;

use super::{affinity::follows_one_node, class_of, volumes::static_volumes};
use crate::{
    Answer, Finding, Kind, Object, Unknown,
    context::Context,
    finding::Evidence,
    model::{
        Claim, ClassName, Json, Mount, Workload, allows_many_nodes,
        drivers::{self, Attachment},
        placement,
    },
    release::Side,
};

/// In-tree volume sources that are attached to a node, and those that are not.
const ATTACHED_SOURCES: &[&str] =
    &["awsElasticBlockStore", "azureDisk", "cinder", "fc", "gcePersistentDisk", "iscsi", "rbd", "vsphereVolume"];
const UNATTACHED_SOURCES: &[&str] = &["nfs", "local", "hostPath", "cephfs", "azureFile", "glusterfs"];

/// What happens to a second pod, from the mildest to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Contention {
    /// It runs beside the first, and both can write.
    Overlap,
    /// It waits if the volume attaches, which nothing confirms.
    LikelyBlocked,
    /// It waits for the first to go.
    Blocked,
}

/// A workload's mount of a PVC that only one node can use.
pub(crate) struct RwoMount<'a> {
    pub mount: Mount<'a>,
    pub contention: Contention,
    claim: Object,
    admits_one_pod: bool,
}

impl<'a> RwoMount<'a> {
    /// `pinned` says whether the pods that want a claim stay on one node, or gives none to pass over the claim.
    pub fn all_of(
        workload: Workload<'a>,
        pinned: impl Fn(Mount) -> Option<bool>,
        cx: Context,
    ) -> impl Iterator<Item = Self> {
        let used = LazyCell::new(move || workload.used_claims());
        workload.mounts().filter_map(move |mount| {
            let pinned = pinned(mount)?;
            let object = cx.claim(workload.object.namespace(), mount.claim)?;
            let claim = Claim::of(&object).filter(|claim| claim.is_single_node())?;
            // The scheduler enforces that mode, whether or not a container mounts the claim.
            let admits_one_pod = claim.asks_for("ReadWriteOncePod");
            let contention = if admits_one_pod {
                Contention::Blocked
            } else if !used.contains(mount.claim) {
                return None;
            } else if pinned || cx.settings().single_node {
                Contention::Overlap
            } else {
                by_attachment(claim, cx)?
            };
            Some(Self { mount, contention, claim: object, admits_one_pod })
        })
    }

    pub fn blocks(&self) -> bool {
        self.contention >= Contention::LikelyBlocked
    }

    /// Why the claim cannot be shared, as a clause.
    pub fn restriction(&self) -> String {
        let limit = match self.contention {
            _ if self.admits_one_pod => "admits one pod at a time (ReadWriteOncePod)",
            Contention::Overlap => "is meant for one writer (ReadWriteOnce)",
            Contention::LikelyBlocked => {
                "is ReadWriteOnce and most likely attaches to one node at a time (Multi-Attach error)"
            }
            Contention::Blocked => "attaches to one node at a time (Multi-Attach error)",
        };
        format!("PVC {:?} {limit}", self.mount.claim)
    }

    /// Points a finding at this claim too, and keeps it from being denied without evidence.
    pub fn cite_in(&self, finding: Finding) -> Finding {
        let label = if self.admits_one_pod { "only one pod can use this PVC" } else { "this PVC is for one node" };
        let evidence = if self.contention == Contention::LikelyBlocked { Evidence::Likely } else { Evidence::Shown };
        finding.related(&self.claim, "spec.accessModes", label).with_evidence(evidence)
    }
}

/// The mount that hinders a second pod of the workload most.
pub(crate) fn worst_rwo_mount<'a>(workload: Workload<'a>, pinned: bool, cx: Context) -> Option<RwoMount<'a>> {
    let mut worst: Option<RwoMount> = None;
    let pinned = LazyCell::new(|| pinned || follows_one_node(workload, cx));
    for rwo in RwoMount::all_of(workload, |_| Some(*pinned), cx) {
        if rwo.contention == Contention::Blocked {
            return Some(rwo);
        }
        let rank = |rwo: &RwoMount| (rwo.contention, !rwo.mount.read_only);
        if worst.as_ref().is_none_or(|worst| rank(&rwo) > rank(worst)) {
            worst = Some(rwo);
        }
    }
    worst
}

/// Nothing if the volume turns out to be shared after all.
fn by_attachment(claim: Claim, cx: Context) -> Option<Contention> {
    let candidates = if claim.volume_name().is_none() { static_volumes(claim, Side::After, cx) } else { Vec::new() };
    if !candidates.is_empty() {
        return candidates.into_iter().map(|volume| on_volume(claim, Answer::Found(volume), cx)).max()?;
    }
    on_volume(claim, volume_of(claim, cx.quietly()), cx)
}

fn volume_of(claim: Claim, cx: Context) -> Answer<Object> {
    claim.volume_name().map_or(Answer::Absent, |name| cx.get(Kind::Volume, "", name))
}

fn on_volume(claim: Claim, answer: Answer<Object>, cx: Context) -> Option<Contention> {
    // Whatever its driver, the volume itself may be tied to one node.
    let is_withheld = matches!(answer, Answer::Unknown(cause) if cause != Unknown::OutsideInput);
    let volume = answer.found();
    if volume.as_ref().is_some_and(|volume| allows_many_nodes(volume.at("spec.accessModes"))) {
        return None;
    }
    Some(match attaches(claim, volume.as_ref(), cx.quietly()) {
        Some(false) => Contention::Overlap,
        Some(true) if !is_withheld => Contention::Blocked,
        _ if cx.settings().assume.attaches => Contention::Blocked,
        None if is_named_as_unattached(claim, volume.as_ref(), cx.quietly()) => Contention::Overlap,
        _ => {
            // Repeat the lookups with reporting on, so that the user learns which lookup stood in the way.
            attaches(claim, volume_of(claim, cx.as_precaution()).found().as_ref(), cx.as_precaution());
            Contention::LikelyBlocked
        }
    })
}

fn attaches(claim: Claim, volume: Option<&Object>, cx: Context) -> Option<bool> {
    let spec = volume.map_or(&Json::Null, |volume| volume.at("spec"));
    let has_any = |sources: &[&str]| sources.iter().any(|source| spec[source].is_map());
    if has_any(UNATTACHED_SOURCES) || placement::only_host(spec.at("nodeAffinity.required")).is_some() {
        return Some(false);
    }
    if has_any(ATTACHED_SOURCES) {
        return Some(true);
    }

    let driver = driver_of(claim, volume, cx)?;
    let known = drivers::find(&driver).map(|driver| driver.attachment);
    if known == Some(Attachment::NodeLocal) {
        return Some(false);
    }
    // No CSI driver has a slash in its name, and the host would put it in a URL.
    let declared = if driver.contains('/') { Answer::Absent } else { cx.get(Kind::CsiDriver, "", &driver) };
    match declared {
        Answer::Found(declared) => Some(*declared.at("spec.attachRequired") != Json::Bool(false)),
        // Kubernetes attaches a CSI volume unless a CSIDriver says not to.
        Answer::Absent if known.is_none() && spec["csi"].is_map() => Some(true),
        _ => known.map(|attachment| attachment == Attachment::Attached),
    }
}

fn driver_of(claim: Claim, volume: Option<&Object>, cx: Context) -> Option<String> {
    let named = volume.and_then(|volume| volume.at("spec.csi.driver").text()).or(claim.provisioner());
    named.map(str::to_owned).or_else(|| Some(class_of(claim, cx)?.at("provisioner").text()?.to_owned()))
}

/// The last resort, as a name is only a habit: that of the driver or, if that is unknown, of the class.
fn is_named_as_unattached(claim: Claim, volume: Option<&Object>, cx: Context) -> bool {
    match (driver_of(claim, volume, cx), claim.class_name()) {
        (Some(driver), _) => drivers::sounds_unattached(&driver),
        (None, ClassName::Named(class)) => drivers::sounds_unattached(class),
        (None, ClassName::Default | ClassName::None) => false,
    }
}
