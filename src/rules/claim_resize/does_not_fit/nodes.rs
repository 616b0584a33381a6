//! Requests that no Node can meet.

use std::collections::{BTreeSet, HashMap};

use crate::{
    model::requests::{self, Amounts, RESOURCES, Requests},
    rules::prelude::*,
};

pub(super) fn check(change: &Change, cx: Context) {
    let Some((old, new)) = change.updated().filter(|(old, new)| old.at("spec") != new.at("spec")) else { return };
    let runs_with_claims = match Workload::of(new) {
        Some(workload) => workload.has_claims() && workload.runs_pods(),
        None => !new.series().is_empty(),
    };
    if !runs_with_claims {
        return;
    }
    let before: HashMap<_, _> = Requests::all_in(old).into_iter().map(|it| (it.holder, it.amounts)).collect();
    for requests in Requests::all_in(new) {
        let was = before.get(&requests.holder).copied().unwrap_or_default();
        let Some(risen) = (0..RESOURCES.len()).find(|position| requests.amounts[*position] > was[*position]) else {
            continue;
        };
        let offers = cx.release().memo("allocatable", "", || allocatable(cx));
        let holds = |offer: &Amounts| offer.iter().zip(requests.amounts).all(|(offered, asked)| *offered >= asked);
        if offers.is_empty() || offers.iter().any(holds) {
            continue;
        }
        let most = |position: usize| offers.iter().map(|offer| offer[position]).max().unwrap_or_default();
        let excess = (0..RESOURCES.len()).find(|position| requests.amounts[*position] > most(*position));
        let asked = |position: usize| format!("{} {}", requests.amounts[position], RESOURCES[position]);
        let (position, demand) = match excess {
            Some(position) => {
                (position, format!("{} in one pod, and the largest Node has {}", asked(position), most(position)))
            }
            None => (risen, format!("{} and {} in one pod, and no Node has both", asked(0), asked(1))),
        };
        let message = format!("{new} asks for {demand}: its new pods will stay Pending");
        let finding =
            cx.finding(new, requests.fields[position].clone(), message).label(format!("was {}", was[position]));
        return cx.report(finding.advice("Lower the request, or first add a Node that can hold it.").advisory());
    }
}

/// Each size of Node once. Empty if any Node does not say, as that may be the large one.
fn allocatable(cx: Context) -> BTreeSet<Amounts> {
    let nodes = cx.release().remaining(Kind::Node, None);
    nodes.iter().map(requests::allocatable).collect::<Option<_>>().unwrap_or_default()
}
