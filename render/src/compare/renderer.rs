//! Compares revisions: the two of a change, and the base with its own recent history.

use std::{collections::BTreeSet, sync::Arc};

use anyhow::Result;

use super::{
    account::{Account, ChangedPath},
    assembly::assemble,
    comparison::Comparison,
    context::{Context, Options, Session},
    discovery::discover,
    graph::BASE,
    listing::{self, ListedCluster},
    reach::Goal,
};
use crate::{
    source::{Commit, DEEPEN, Repository, Revisions, Tree},
    units::Survey,
};

/// Renders the revisions of one repository, and each recipe only once.
pub struct Renderer<'a> {
    session: Session<'a>,
}

/// The base's recent history at some paths.
pub struct Past {
    /// The commits that touch them, the newest first. Each has the way from just before it to the base.
    pub steps: Vec<(Commit, Comparison)>,
    /// Why there may be more than these, and what to do about it.
    pub gap: Option<String>,
    /// When the base was committed, in seconds since 1970.
    pub time: u64,
}

impl<'a> Renderer<'a> {
    /// For the clusters that begin in the folder that the repository was opened at.
    pub fn new(repository: &'a Repository, revisions: &'a Revisions, options: Options<'a>) -> Result<Self> {
        Ok(Self { session: Session::new(repository, revisions, options)? })
    }

    /// What the change does. One that mends a base which does not render is taken from the last commit that does.
    pub fn compare(&self) -> Result<Comparison> {
        let mut comparison = self.between(&self.session.revisions.trees, Goal::Change)?;
        let mut paths = mended_paths(&comparison);
        if paths.is_empty() {
            return Ok(comparison);
        }
        let (repository, [base, head]) = (self.session.repository, &self.session.revisions.trees);
        let history = repository.history(&self.session.revisions.base, &paths)?;
        // What the mistake kept from being read was never deployed.
        let unread = comparison.paths.iter().filter(|changed| changed.account == Account::JudgedAlone);
        paths.extend(unread.map(|changed| changed.path.clone()));
        for commit in &history.commits {
            let old = repository.before(commit)?;
            // The release may have had other inputs then.
            let earlier = loop {
                let earlier = self.between(&[base.with(&paths, &old).into(), head.clone()], Goal::Change)?;
                let count = paths.len();
                paths.extend(mended_paths(&earlier));
                if paths.len() == count {
                    break earlier;
                }
            };
            if mended_paths(&earlier).is_empty() {
                return Ok(in_place_of(comparison, earlier, commit));
            }
        }
        let advice = match history.is_cut_short {
            true => format!(". This clone is too shallow to show a commit that renders: {DEEPEN}"),
            false => ". No recent commit renders it either: give --base the last one that was deployed".to_owned(),
        };
        let unmended = comparison.failures.iter_mut().filter(|failure| !failure.mended.is_empty());
        unmended.for_each(|failure| failure.error.message += &advice);
        Ok(comparison)
    }

    /// Only those paths are taken back in time, so that nothing is rendered for what else has happened since.
    pub fn past(&self, paths: &BTreeSet<String>) -> Result<Past> {
        let (repository, base) = (self.session.repository, &self.session.revisions.trees[BASE]);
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
        let mut past = Past { steps: Vec::new(), gap: None, time: history.time };
        for commit in history.commits {
            let compare =
                |old: Arc<Tree>| self.between(&[base.with(&paths, &old).into(), base.clone()], Goal::Difference);
            match repository.before(&commit).and_then(compare) {
                Ok(comparison) => past.steps.push((commit, comparison)),
                Err(error) => return Ok(Past { gap: Some(format!("{error:#}")), ..past }),
            }
        }
        Ok(Past { gap: history.is_cut_short.then(|| format!("this clone is too shallow: {DEEPEN}")), ..past })
    }

    /// The clusters and units of the head.
    pub fn list(&self) -> Result<Vec<ListedCluster>> {
        let [base, head] = &self.session.revisions.trees;
        self.session.trust(&Survey::of(base.clone(), &self.session.options.excluded));
        let cx = Context::new(&self.session, &[head.clone(), head.clone()]);
        let listed = listing::list(&discover(&cx, if self.session.options.all { Goal::All } else { Goal::List })?, &cx);
        self.session.repository.ensure_whole().map(|()| listed)
    }

    fn between(&self, trees: &[Arc<Tree>; 2], goal: Goal) -> Result<Comparison> {
        let cx = Context::new(&self.session, trees);
        self.session.repository.ensure_whole()?;
        assemble(&discover(&cx, if self.session.options.all { Goal::All } else { goal })?, &cx)
    }
}

fn mended_paths(comparison: &Comparison) -> BTreeSet<String> {
    comparison.failures.iter().flat_map(|failure| &failure.mended).cloned().collect()
}

/// The account is still that of the paths which the change itself touches.
fn in_place_of(first: Comparison, mut earlier: Comparison, commit: &Commit) -> Comparison {
    let account = |path: &str| {
        let position = earlier.paths.binary_search_by(|other| other.path.as_str().cmp(path));
        position.map_or(Account::Judged, |position| earlier.paths[position].account)
    };
    earlier.paths =
        first.paths.into_iter().map(|ChangedPath { path, .. }| ChangedPath { account: account(&path), path }).collect();
    let mended: BTreeSet<_> =
        first.failures.iter().filter(|it| !it.mended.is_empty()).map(|it| it.unit.to_string()).collect();
    earlier.notes.push(format!(
        "{} does not render at the base, and was judged from what it was before commit {:.12}",
        Vec::from_iter(mended).join(", "),
        commit.id
    ));
    earlier
}
