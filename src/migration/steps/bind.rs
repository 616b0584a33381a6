//! Hands a volume from one claim to another.
//!
//! The volume is reserved for the new name before a claim of that name is made, so nothing else can take it. The old
//! claim is left in place, as Lost: a pod that a rollback starts on it stays Pending, where it would start empty on a
//! claim made anew.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Action, DONE, Permission, Volume, blueprint, volume};
use crate::{
    Kind, Object,
    migration::{Halt, Next, Write, owners::Owners, scene::Scene},
    model::{Claim, Json},
    prose,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::migration) struct Bind {
    pub volume: Volume,
    from: End,
    to: End,
}

/// A claim, as it is to be created if it does not exist.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct End {
    claim: Json,
    owners: Owners,
}

impl End {
    fn object(&self) -> Object {
        Object::of_kind(Kind::Claim, self.claim.clone())
    }

    fn name(&self) -> &str {
        self.claim.at("metadata.name").text().unwrap_or_default()
    }
}

impl Bind {
    pub fn of(volume: &Object, from: &Object, to: &Object) -> Self {
        // A new claim that says it has been bound would be taken for Lost.
        let annotations =
            from.at("metadata.annotations").entries().filter(|(key, _)| !key.starts_with("pv.kubernetes.io/"));
        let annotations = Json::map(annotations.map(|(key, value)| (key, value.clone())));
        Self {
            volume: Volume::of(volume),
            from: End { claim: blueprint(from).with("metadata.annotations", annotations), owners: Owners::of(from) },
            to: End { claim: blueprint(to), owners: Owners::default() },
        }
    }

    pub fn reversed(&self) -> Self {
        Self { volume: self.volume.clone(), from: self.to.clone(), to: self.from.clone() }
    }

    pub fn old_name(&self) -> &str {
        self.from.name()
    }

    pub fn new_name(&self) -> &str {
        self.to.name()
    }

    /// A reference without a uid reserves the volume for whichever claim next has that name.
    fn pointing(&self, volume: &Object, uid: Option<&str>, scene: Scene) -> Next {
        let reference = Json::map([
            ("apiVersion", "v1".into()),
            ("kind", Kind::Claim.name().into()),
            ("namespace", scene.namespace.into()),
            ("name", self.new_name().into()),
            ("uid", uid.map_or(Json::Null, Json::from)),
            ("resourceVersion", Json::Null),
        ]);
        Next::Write(Write::patch(volume, &Json::Null.with("spec.claimRef", reference)))
    }

    fn taken(&self, claim: &Object, other: &str) -> Halt {
        Halt(format!(
            "{claim} is bound to volume {other}, and not to {}, which is retained and holds the data. A deploy may have \
             made that claim anew. If nothing on it matters, delete it and its pods.",
            self.volume.name
        ))
    }
}

impl Action for Bind {
    fn next(&mut self, scene: Scene) -> Result<Next, Halt> {
        let volume = match self.volume.retained(scene)? {
            Ok(volume) => volume,
            Err(write) => return Ok(write),
        };
        let (name, live) = (self.new_name(), scene.find(Kind::Claim, self.new_name())?);
        if live.as_ref().is_some_and(Object::is_terminating) {
            return Ok(Next::Wait(format!("claim {name} to go, which it does once no pod mounts it")));
        }
        let named = live.as_ref().and_then(Claim::of).and_then(Claim::volume_name);
        let foreign = live.as_ref().zip(named.filter(|named| *named != volume.name()));
        let own_uid = live.as_ref().filter(|_| named == Some(volume.name())).and_then(Object::uid);

        let reference = volume.at("spec.claimRef");
        match reference["name"].text() {
            Some(holder) if holder == name => {
                let is_stale =
                    reference["uid"].text().is_some_and(|uid| live.as_ref().and_then(Object::uid) != Some(uid));
                if is_stale {
                    return Ok(self.pointing(&volume, own_uid, scene));
                }
            }
            Some(holder) if holder != self.old_name() => {
                return Err(Halt(format!("{volume} now belongs to claim {holder}, which is not in the plan.")));
            }
            _ if foreign.is_some() => {}
            _ => {
                let pods = scene.pods_on(self.old_name())?;
                if pods.is_empty() {
                    return Ok(self.pointing(&volume, own_uid, scene));
                }
                let names: Vec<_> = pods.iter().map(Object::name).collect();
                return Ok(Next::Wait(format!(
                    "{} to let go of claim {}",
                    prose::named("pod", &names),
                    self.old_name()
                )));
            }
        }

        if let Some((claim, other)) = foreign {
            return Err(self.taken(claim, other));
        }
        let Some(live) = &live else { return Ok(Next::Write(Write::create(&self.to.object()))) };
        if !Claim::of(live).is_some_and(Claim::is_bound) || reference["uid"].text() != live.uid() {
            return Ok(Next::Wait(format!("claim {name} to be bound to volume {}", volume.name())));
        }
        // Only now has it other owners. With none, an apply would take every field to be someone else's.
        self.to.owners.restoration(live).map_or(DONE, |write| Ok(Next::Write(write)))
    }

    fn permissions(&self) -> Vec<Permission> {
        vec![("get create patch delete", Kind::Claim), volume::PERMISSION, ("list", Kind::Pod)]
    }

    fn rehearsal(&self, _: Scene) -> Result<Vec<Write>, Halt> {
        Ok(vec![Write::create(&self.to.object())])
    }
}

impl fmt::Display for Bind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Bind volume {} to claim {}, in place of {}", self.volume.name, self.new_name(), self.old_name())
    }
}
