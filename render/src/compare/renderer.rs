//! Compares revisions: the two of a change, and the base with its own recent history.

use std::{collections::BTreeSet, sync::Arc};

use anyhow::Result;

use super::{
    account::{Account, ChangedPath},
    assembly::assemble,
    comparison::Comparison,
    context::{Context, Options, Session},
    discovery::discover,
    graph::{BASE, ClusterGraph},
    listing::{self, Listing},
    race::{self, Races},
    selection::Goal,
};
use crate::{
    source::{Commit, Repository, Revisions, Tree, UNSHALLOW_ADVICE},
    units::Layout,
};

/// Renders the revisions of one repository, and each recipe only once.
pub struct Renderer<'a> {
    session: Session<'a>,
}

/// The base's recent history at some paths.
pub struct BaseHistory {
    /// The commits that touch them, the newest first. Each has a comparison of its parent with the base.
    pub commits: Vec<(Commit, Comparison)>,
    /// Why there may be more than these, and what to do about it.
    pub incomplete: Option<String>,
    /// When the base was committed, in seconds since 1970.
    pub time: u64,
}

impl<'a> Renderer<'a> {
    /// For the clusters that begin in the folder that the repository was opened at.
    pub fn new(repository: &'a Repository, revisions: &'a Revisions, options: Options<'a>) -> Result<Self> {
        Ok(Self { session: Session::new(repository, revisions, options)? })
    }

    /// What the change does. If it fixes a base that does not render, it is compared with the last commit that does.
    pub fn compare(&self) -> Result<Comparison> {
        let mut comparison = self.between(&self.session.trees, Goal::Change)?;
        let mut paths = fixed_paths(&comparison);
        if paths.is_empty() {
            return Ok(comparison);
        }
        let (repository, [base, head]) = (self.session.repository, &self.session.trees);
        let history = repository.history(&self.session.revisions.base, &paths)?;
        // What the error kept from being read was never deployed.
        let unread = comparison.paths.iter().filter(|changed| changed.account == Account::JudgedAlone);
        paths.extend(unread.map(|changed| changed.path.clone()));
        for commit in &history.commits {
            let old = self.session.before(commit)?;
            // The release may have had other inputs then.
            let earlier = loop {
                let earlier = self.between(&[base.with(&paths, &old).into(), head.clone()], Goal::Change)?;
                let count = paths.len();
                paths.extend(fixed_paths(&earlier));
                if paths.len() == count {
                    break earlier;
                }
            };
            if fixed_paths(&earlier).is_empty() {
                return Ok(in_place_of(comparison, earlier, commit));
            }
        }
        let advice = match history.is_cut_short {
            true => format!(". This clone is too shallow to show a commit that renders: {UNSHALLOW_ADVICE}"),
            false => ". No recent commit renders it either: give --base the last one that was deployed".to_owned(),
        };
        let unresolved = comparison.failures.iter_mut().filter(|failure| !failure.fixed_paths.is_empty());
        unresolved.for_each(|failure| failure.error.message += &advice);
        Ok(comparison)
    }

    /// The base's history at some paths. Other files stay as at the base, so nothing is rendered for their history.
    pub fn base_history(&self, paths: &BTreeSet<String>) -> Result<BaseHistory> {
        let (repository, base) = (self.session.repository, &self.session.trees[BASE]);
        let (mut followed, mut paths) = (paths.clone(), paths.clone());
        let history = loop {
            let (history, count) = (repository.history(&self.session.revisions.base, &followed)?, followed.len());
            for commit in &history.commits {
                // A file that moves takes the kustomizations that name it along.
                let [sources, all] = repository.moves_to(commit, &followed).ok().flatten().unwrap_or_default();
                followed.extend(sources);
                paths.extend(all);
            }
            if followed.len() == count {
                break history;
            }
        };
        let mut past = BaseHistory { commits: Vec::new(), incomplete: None, time: history.time };
        for commit in history.commits {
            let compare =
                |old: Arc<Tree>| self.between(&[base.with(&paths, &old).into(), base.clone()], Goal::Difference);
            match self.session.before(&commit).and_then(compare) {
                Ok(comparison) => past.commits.push((commit, comparison)),
                Err(error) => return Ok(BaseHistory { incomplete: Some(format!("{error:#}")), ..past }),
            }
        }
        if history.is_cut_short {
            past.incomplete = Some(format!("this clone is too shallow: {UNSHALLOW_ADVICE}"));
        }
        Ok(past)
    }

    /// The clusters and units of the head.
    pub fn list(&self) -> Result<Listing> {
        let [base, head] = &self.session.trees;
        self.session.trust(&Layout::of(base.clone(), &self.session.options.excluded));
        let cx = Context::new(&self.session, &[head.clone(), head.clone()]);
        let listed = listing::list(&discover(&cx, if self.session.options.all { Goal::All } else { Goal::List })?, &cx);
        self.session.repository.ensure_no_missing_blobs().map(|()| listed)
    }

    fn between(&self, trees: &[Arc<Tree>; 2], goal: Goal) -> Result<Comparison> {
        let cx = Context::new(&self.session, trees);
        self.session.repository.ensure_no_missing_blobs()?;
        let races_in = |cluster: &ClusterGraph| match goal == Goal::Change && cluster.is_deployed() {
            true => race::find(&cluster.graph, &cx),
            false => Races::default(),
        };
        let mut needs_all_units = self.session.options.all;
        loop {
            let discovered = discover(&cx, if needs_all_units { Goal::All } else { goal })?;
            let races: Vec<_> = discovered.clusters.iter().map(races_in).collect();
            if needs_all_units || !races.iter().any(|races| races.needs_all_units) {
                return assemble(&discovered, races, &cx);
            }
            needs_all_units = true;
        }
    }
}

fn fixed_paths(comparison: &Comparison) -> BTreeSet<String> {
    comparison.failures.iter().flat_map(|failure| &failure.fixed_paths).cloned().collect()
}

/// The account is still that of the paths which the change itself touches.
fn in_place_of(first: Comparison, mut earlier: Comparison, commit: &Commit) -> Comparison {
    let account = |path: &str| {
        let position = earlier.paths.binary_search_by(|other| other.path.as_str().cmp(path));
        position.map_or(Account::Judged, |position| earlier.paths[position].account)
    };
    earlier.paths =
        first.paths.into_iter().map(|ChangedPath { path, .. }| ChangedPath { account: account(&path), path }).collect();
    let fixed_units: BTreeSet<_> =
        first.failures.iter().filter(|it| !it.fixed_paths.is_empty()).map(|it| it.unit.to_string()).collect();
    earlier.notes.push(format!(
        "{} does not render at the base, so it was compared with its state before commit {:.12}",
        Vec::from_iter(fixed_units).join(", "),
        commit.id
    ));
    earlier
}
