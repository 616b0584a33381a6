use std::collections::BTreeMap;

use super::{ClaimSeries, Field, Workload};

/// A directory in which a container keeps data, and the claim behind it.
#[derive(Clone)]
pub(crate) struct DataMount<'a> {
    pub workload: Workload<'a>,
    program: &'a str,
    pub path: &'a str,
    pub volume: &'a str,
    /// The claim's name or, where each pod has its own, that of the first.
    pub claim: String,
    /// Where the workload names the claim.
    pub field: Field,
    /// Set where each pod has its own claim.
    pub series: Option<ClaimSeries>,
}

impl DataMount<'_> {
    /// The claim or the series, whichever of its ordinals are in use.
    pub fn source(&self) -> &str {
        self.series.as_ref().map_or(&self.claim, |series| &series.stem)
    }

    /// What stays the same when its workload gets another name or kind.
    pub fn place(&self) -> String {
        format!("{}:{}", self.program, self.path)
    }
}

impl<'a> Workload<'a> {
    pub(crate) fn data_mounts(self) -> Vec<DataMount<'a>> {
        let shared = self
            .claim_volumes()
            .map(|mount| (mount.volume.to_owned(), (mount.claim.to_owned(), self.mount_field(mount), None)));
        let own = self
            .object
            .series()
            .into_iter()
            .map(|series| (series.role.clone(), (series.first(), series.field.clone(), Some(series))));
        let claims: BTreeMap<_, _> = shared.chain(own).collect();
        let points = self.containers().flat_map(|container| container.mount_points().map(move |at| (container, at)));
        let data_mounts = points.filter_map(|(container, at)| {
            let (claim, field, series) = claims.get(at.volume)?.clone();
            let program = container.image().name();
            Some(DataMount { workload: self, program, path: at.path, volume: at.volume, claim, field, series })
        });
        data_mounts.collect()
    }
}
