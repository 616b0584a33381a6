//! Steps on one claim.

use std::fmt;

use serde::{Deserialize, Serialize};
use statewarden::{
    Kind, Object, Quantity,
    internals::{Claim, Json, is_merged, prose},
};

use super::{
    Action, DONE, Permission, Volume, patching, uid_of, undoing,
    volume::{self, retention},
};
use crate::migration::{
    Halt, Next, Wait, Write,
    field_managers::{FieldManagers, has_own_manager},
    view::{NamespaceView, PLAN_AGAIN},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::migration) struct Grow {
    pub claim: String,
    uid: String,
    #[serde(with = "quantity")]
    pub size: Quantity,
}

impl Grow {
    pub fn of(claim: &Object, size: Quantity) -> Self {
        Self { claim: claim.name().to_owned(), uid: uid_of(claim), size }
    }

    /// The claim, if it is still there and has been asked to grow.
    pub fn grown(&self, view: NamespaceView) -> Result<Option<Object>, Halt> {
        let has_grown = |live: &Object| live.uid() == Some(&self.uid) && self.is_requested(live);
        Ok(view.find(Kind::Claim, &self.claim)?.filter(has_grown))
    }

    fn is_requested(&self, live: &Object) -> bool {
        Claim::of(live).and_then(Claim::size) >= Some(self.size)
    }

    fn read(&self, view: NamespaceView) -> Result<Object, Halt> {
        view.same(Kind::Claim, &self.claim, &self.uid)?.ok_or_else(|| gone(&self.claim))
    }
}

impl Action for Grow {
    fn next(&mut self, view: NamespaceView) -> Result<Next, Halt> {
        let live = self.read(view)?;
        if !self.is_requested(&live) {
            let patch = Json::Null.with("spec.resources.requests.storage", self.size.to_string().as_str());
            return Ok(Next::Write(Write::patch(&live, &patch)));
        }
        FieldManagers::default().restoration(&live).map_or(DONE, |write| Ok(Next::Write(write)))
    }

    fn permissions(&self) -> Vec<Permission> {
        vec![("get patch", Kind::Claim)]
    }
}

/// A step of its own, so that the driver works on all the claims at once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::migration) struct AwaitGrowth(pub Grow);

impl Action for AwaitGrowth {
    fn next(&mut self, view: NamespaceView) -> Result<Next, Halt> {
        let (live, size) = (self.0.read(view)?, self.0.size);
        let claim = Claim::of(&live).ok_or_else(|| gone(&self.0.claim))?;
        if claim.capacity() >= Some(size) {
            return DONE;
        }
        // What is left is a node's work, which waits for a pod, and with some drivers for a new one.
        if claim.condition("FileSystemResizePending").is_some() {
            let remark = format!(
                "The disk of PVC {} has grown. Its file system follows, at the latest when its pod next starts.",
                live.name()
            );
            return Ok(Next::Done(Some(remark)));
        }
        let trouble = |failure| format!("The driver failed to grow PVC {}: {}", live.name(), prose::quotation(failure));
        let what = format!("the driver to grow PVC {} to {size}", live.name());
        Ok(Next::Wait(Wait { what, troubles: Vec::from_iter(claim.resize_failure().map(trouble)), logs: Vec::new() }))
    }

    fn permissions(&self) -> Vec<Permission> {
        vec![("get", Kind::Claim)]
    }
}

/// Edits a claim's labels and annotations.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::migration) struct Mark {
    claim: String,
    uid: String,
    purpose: String,
    patch: Json,
    undo: Json,
}

impl Mark {
    pub fn of(claim: &Object, patch: Json, purpose: String) -> Self {
        let undo = undoing(&patch, claim.json());
        Self { claim: claim.name().to_owned(), uid: uid_of(claim), purpose, patch, undo }
    }

    /// For a claim whose step was cut off before it gave the fields back.
    pub fn giving_back(claim: &Object) -> Option<Self> {
        has_own_manager(claim).then(|| Self::of(claim, Json::map::<&str>([]), "its deployer's own again".to_owned()))
    }

    /// The claim, unless it has gone or been made anew.
    pub fn claim(&self, view: NamespaceView) -> Result<Option<Object>, Halt> {
        Ok(view.find(Kind::Claim, &self.claim)?.filter(|live| live.uid() == Some(&self.uid)))
    }

    /// None if the claim is not marked, or is no more.
    pub fn reversed(&self, view: NamespaceView) -> Result<Option<Self>, Halt> {
        let live = self.claim(view)?;
        let is_marked = |live: &Object| !is_merged(&self.undo, live.json()) || has_own_manager(live);
        Ok(live.filter(is_marked).map(|live| Self::of(&live, self.undo.clone(), "the hook that it was".to_owned())))
    }
}

impl Action for Mark {
    fn next(&mut self, view: NamespaceView) -> Result<Next, Halt> {
        let live = view.same(Kind::Claim, &self.claim, &self.uid)?.ok_or_else(|| gone(&self.claim))?;
        patching(&live, &self.patch, &FieldManagers::default()).map_or(DONE, Ok)
    }

    fn permissions(&self) -> Vec<Permission> {
        vec![("get patch", Kind::Claim)]
    }
}

/// Deletes a claim for as long as it names this volume, once that has been read back as retained.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::migration) struct DeleteClaim {
    pub claim: String,
    pub volume: Volume,
}

impl Action for DeleteClaim {
    fn next(&mut self, view: NamespaceView) -> Result<Next, Halt> {
        let is_due = |live: &Object| live.at("spec.volumeName") == self.volume.name.as_str() && !live.is_terminating();
        let Some(live) = view.find(Kind::Claim, &self.claim)?.filter(is_due) else { return DONE };
        Ok(Next::Write(retention(&self.volume.read(view)?).unwrap_or_else(|| Write::delete(&live))))
    }

    fn permissions(&self) -> Vec<Permission> {
        vec![("get delete", Kind::Claim), volume::PERMISSION]
    }
}

fn gone(claim: &str) -> Halt {
    Halt(format!("PVC {claim} no longer exists. {PLAN_AGAIN}"))
}

impl fmt::Display for Grow {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Grow PVC {} to {}", self.claim, self.size)
    }
}

impl fmt::Display for AwaitGrowth {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Wait for the driver to grow PVC {}", self.0.claim)
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Mark PVC {} as {}", self.claim, self.purpose)
    }
}

impl fmt::Display for DeleteClaim {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Delete PVC {}, and keep {}", self.claim, self.volume.in_words())
    }
}

mod quantity {
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    use statewarden::Quantity;

    pub fn serialize<S: Serializer>(size: &Quantity, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(size)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Quantity, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(Error::custom)
    }
}
