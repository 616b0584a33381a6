//! Plans how the data of one claim gets to its successor: on its own volume, or on a new one.

use std::hash::{DefaultHasher, Hash, Hasher};

use statewarden::{
    Kind, Object,
    internals::{Claim, ClassName, Json, Pod, Workload, class, prose, series, succession::Need},
};

use super::{
    Halt,
    draft::Draft,
    job::{self, Route},
    new_claim,
    steps::{Bind, DeleteClaim, Fill, Job, MigrationStep, Provision, Reclaim, SetAside, Volume, naming},
};

pub(super) struct Handover<'a> {
    pub claim: &'a Object,
    pub volume: Object,
    /// The manifest of the claim that is to have the data, which may have the same name.
    pub successor: Object,
    pub need: Option<&'a Need>,
    /// A workload that uses the data, before the deploy and after it.
    pub users: [Option<&'a Object>; 2],
}

impl Handover<'_> {
    pub fn plan(&self, draft: &mut Draft) -> Result<(), Halt> {
        let is_planned =
            |step: &MigrationStep| matches!(step, MigrationStep::Bind(bind) if bind.old_name() == self.claim.name());
        if self.need.is_some() && draft.steps().any(is_planned) {
            return Ok(());
        }
        self.prepare(draft)?;
        let bind = match self.need.filter(|need| need.is_new_volume()) {
            Some(need) => self.copy(need, draft)?,
            None => {
                draft.retain(&self.volume, self.claim, self.successor.name());
                self.binding()?
            }
        };
        bind.leftovers().into_iter().for_each(|deletion| draft.add(deletion));
        draft.add(bind.keeping_owners());
        Ok(())
    }

    /// The volume goes to the namespace of `there`, whose journal takes over the promise to give its policy back.
    pub fn plan_across(&self, here: &mut Draft, there: &mut Draft) -> Result<(), Halt> {
        self.prepare(here)?;
        let [giving, taking] = self.binding()?.between(here.view.namespace, there.view.namespace);
        if let Some(mut reclaim) =
            here.retain_as(&giving.volume, &self.volume, self.claim).map(|it| it.until(self.successor.name()))
        {
            reclaim.volume = taking.volume.clone();
            there.add(reclaim);
        }
        giving.leftovers().into_iter().for_each(|deletion| here.add(deletion));
        here.add(giving);
        there.add(taking);
        Ok(())
    }

    fn prepare(&self, draft: &mut Draft) -> Result<(), Halt> {
        let (claim, user) = (self.claim, self.users[0]);
        for owner in claim.at("metadata.ownerReferences").items() {
            let [kind, name] = ["kind", "name"].map(|key| owner[key].text().unwrap_or_default());
            let is_own_pod = kind == "Pod" && series::split(name).map(|(set, _)| set) == user.map(Object::name);
            if owner["uid"].text() != user.and_then(Object::uid) && !is_own_pod {
                return Err(Halt(format!(
                    "{claim} belongs to {kind} {name}, which would make it again or delete it: change that."
                )));
            }
        }
        if claim.is_protected() && !draft.choices.protected {
            return Err(Halt(format!(
                "{claim} is protected. To take its volume, and then delete it, pass --allow-protected."
            )));
        }
        if claim.id() == self.successor.id() {
            let holds_it = |pod: &&Object| pod.has_finished() && Pod(pod).claims().any(|name| name == claim.name());
            let finished: Vec<_> =
                draft.view.list(Kind::Pod)?.iter().filter(holds_it).map(|pod| pod.name().to_owned()).collect();
            if !finished.is_empty() {
                let pods = prose::named("pod", &finished);
                return Err(Halt(format!(
                    "{claim} has to be made again, and a pod that has ended still holds it. Delete {pods}."
                )));
            }
        }
        draft.touched.push(claim.clone());
        Ok(())
    }

    fn binding(&self) -> Result<Bind, Halt> {
        let Self { claim, volume, successor, need, .. } = self;
        let bind = Bind::of(volume, claim, &successor.with_json(naming(successor.json(), volume)));
        match need {
            None => Ok(bind),
            Some(_)
                if volume.at("spec.csi").is_null()
                    && successor.at("spec.accessModes").items()[0] == "ReadWriteOncePod" =>
            {
                Err(Halt(format!(
                    "{claim} cannot become ReadWriteOncePod, as {volume} has no CSI driver. Give it a class that has one."
                )))
            }
            Some(_) => Ok(bind.with_modes(volume)),
        }
    }

    /// Adds all but the binding that it returns.
    fn copy(&self, need: &Need, draft: &mut Draft) -> Result<Bind, Halt> {
        let Self { claim, volume, successor, .. } = self;
        let (view, choices) = (draft.view, draft.choices);
        let source =
            new_claim::temporary(&self.name_for("old"), claim.json().with("spec", new_claim::spec_for(claim, volume)));
        let staging = new_claim::temporary(&self.name_for("new"), successor.json().clone());
        let (users, versions) = match need {
            Need::Restore(dump) => (
                [&dump.old, &dump.new].map(|it| Some(&it.workload)),
                Some([&dump.old, &dump.new].map(|it| it.version.clone())),
            ),
            Need::Copy | Need::Modes => (self.users, None),
        };
        let pods = users.map(|user| user.and_then(Workload::of).map_or(&Json::Null, Workload::pod_spec));
        let route = Route { claim, volume, staging: &staging, need, pods };
        self.check(&route, draft)?;

        draft.retain_for_good(volume, claim);
        draft.add(Provision {
            claim: claim.name().to_owned(),
            staging: staging.json().clone(),
            trial: Job::new(self.name_for("trial"), job::as_trial(&route.pod(claim.name(), view, choices)?)),
            may_share_node: route.may_share_node(),
            has_topology: !volume.at("spec.nodeAffinity").is_null(),
        });
        draft.add(SetAside(Bind::of(volume, claim, &source)));
        draft.add(DeleteClaim { claim: source.name().to_owned(), volume: Volume::of(volume) });
        let bind = Bind::of(volume, claim, successor).with_copy(source.name(), staging.name());
        draft.add(Fill {
            claim: claim.name().to_owned(),
            staging: staging.name().to_owned(),
            volume: bind.volume.clone(),
            job: Job::new(self.name_for("copy"), route.pod(source.name(), view, choices)?),
            versions,
        });
        // Whoever has retained the data wants that of its copy too.
        if !volume.is_retained() {
            draft.add(Reclaim::of_new(bind.volume.clone(), successor.name()));
        }
        Ok(bind)
    }

    fn check(&self, route: &Route, draft: &mut Draft) -> Result<(), Halt> {
        let class = match Claim::of(route.staging).map(Claim::class_name) {
            Some(ClassName::Named(name)) => draft.view.find(Kind::StorageClass, name)?,
            Some(ClassName::Default) => class::default_in(&draft.view.list(Kind::StorageClass)?),
            _ => None,
        };
        let waits_for_pod = class.as_ref().is_some_and(|class| class.at("volumeBindingMode") == "WaitForFirstConsumer");
        if let Some(user) = self.users[1].and_then(Workload::of)
            && (user.replicas() > 1 || user.mounts().count() + user.object.series().len() > 1)
            && waits_for_pod
            && !route.may_share_node()
            && self.volume.at("spec.nodeAffinity").is_null()
        {
            return Err(Halt(format!(
                "{} gets new volumes and goes to other nodes at once, so those could be made on nodes that its pods cannot \
                 share or all use. Deploy its new nodeSelector or affinity first.",
                user.object
            )));
        }
        draft.warn("Each old volume stays retained, and may cost money, until you let it go. The end says how.");
        if matches!(route.need, Need::Restore(_)) {
            draft
                .warn("The upgrade needs a third volume of the new one's size and class, for as long as its Job runs.");
            if class.is_some_and(|class| class.at("reclaimPolicy") == "Retain") {
                draft.warn(
                    "That class retains the third volume too, with a copy of the old data. Delete it afterwards.",
                );
            }
        }
        if !route.may_share_node()
            || self.claim.at("spec.accessModes").items().iter().any(|mode| mode == "ReadWriteOncePod")
        {
            draft.warn(
                "The trial cannot read a volume that is in use, so whether its data fits shows only after the stop.",
            );
        }
        Ok(())
    }

    /// No later plan for the claim has the same, once this one has touched it. A Job's name must fit in a label.
    fn name_for(&self, role: &str) -> String {
        let mut hasher = DefaultHasher::new();
        let version = self.claim.at("metadata.resourceVersion").text();
        (self.claim.uid(), version, self.successor.at("spec").to_value().to_string()).hash(&mut hasher);
        let stem: String = self.claim.name().chars().take(40).collect();
        format!("{}-{role}-{:06x}", stem.trim_end_matches(['-', '.']), hasher.finish() >> 40)
    }
}
