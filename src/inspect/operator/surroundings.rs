//! What the facts about an operator need from the cluster.

use super::running;
use crate::{
    Kind, Object,
    context::Context,
    inspect::class::can_expand,
    model::{
        Claim, Version, Workload,
        operators::{Fact, Group, Neighbour, Outcome, ResourceEdit, Surroundings},
    },
    release::{grouped, or_empty},
};

#[derive(Clone, Copy)]
pub(super) struct Lookups<'a> {
    pub resource: &'a Object,
    pub cx: Context<'a>,
    /// The outcomes that the rule reports. A lookup that fails is noted only by the rule that needed it.
    pub wanted: fn(Outcome) -> bool,
}

impl Surroundings for Lookups<'_> {
    /// None at admission, which lists no Deployments, and where several releases run.
    fn release(&self) -> Option<Version> {
        let (images, release) = (self.resource.operator()?.images, self.cx.release());
        *release.memo("release of an operator", images.first()?, || {
            let deployments = release.remaining(Kind::Deployment, None);
            let containers = deployments.iter().filter_map(Workload::of).flat_map(Workload::main_containers);
            let own = containers.map(|it| it.image()).filter(|image| images.iter().any(|path| image.ends_with(path)));
            let mut releases = own.filter_map(|image| Version::leading(image.tag));
            releases.next().filter(|first| releases.all(|other| other == *first))
        })
    }

    /// Never at admission, which reads no custom resource.
    fn has(&self, Neighbour { kind, may_be_new, cluster_of, fits }: Neighbour, edit: &ResourceEdit) -> bool {
        let Some(kind) = Kind::find(&self.resource.id().group, kind) else { return false };
        let (release, namespace) = (self.cx.release(), self.resource.namespace());
        let by_cluster = release.memo("neighbours", &format!("{kind} {namespace} {may_be_new}"), || {
            let mut neighbours = release.existing(kind, Some(namespace));
            if may_be_new {
                neighbours.extend_from_slice(&release.remaining(kind, Some(namespace)));
            }
            grouped(neighbours.into_iter().map(|it| (cluster_of(it.json()).to_owned(), it)))
        });
        or_empty(by_cluster.get(cluster_of(self.resource.json()))).iter().any(|it| fits(it.json(), edit))
    }

    fn cannot_expand(&self, edit: &ResourceEdit, fact: &Fact) -> bool {
        let cx = if (self.wanted)(fact.outcome) { self.cx } else { self.cx.quietly() };
        let Some((old, new)) = edit.old.storage().zip(edit.new.storage()) else { return false };
        let Some(claims) = running::claims_of(old, self.resource, cx) else { return false };
        if claims.is_empty() {
            return can_expand(Claim::of_storage(self.resource, old), cx) == Some(false);
        }
        let mut smaller = claims.iter().filter_map(Claim::of).filter(|claim| claim.size() < new.quantity());
        smaller.any(|claim| can_expand(claim, cx) == Some(false))
    }

    fn has_old_claims(&self, edit: &ResourceEdit) -> bool {
        let (resource, cx) = (self.resource, self.cx);
        let has_data = |group: &&Group| {
            let claims = group.storage.iter().filter_map(|storage| running::claims_of(storage, resource, cx)).flatten();
            Vec::from_iter(claims).iter().filter_map(Claim::of).any(Claim::is_bound)
        };
        let mut with_data = edit.new.topology.groups.iter().filter(has_data);
        with_data.any(|group| running::set_of(group, resource, cx).is_none())
    }
}
