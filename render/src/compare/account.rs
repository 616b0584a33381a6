//! Says what became of each changed path, so that none passes unseen.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::{candidates, context::Context, failure::Failure};
use crate::{paths, prose::listed};

/// A path that the change adds, edits or removes.
#[derive(Clone, Serialize)]
pub struct ChangedPath {
    /// From the repository's root.
    pub path: String,
    /// What became of it.
    pub account: Account,
}

/// What became of a changed path. Where several hold, the last counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Account {
    /// It is excluded, or it is no YAML or JSON and nothing reads it.
    Counted,
    /// Nothing could be rendered with it, and a note names it.
    Noted,
    /// Nothing was found to deploy it, so its overlay, chart or folder was judged on its own.
    JudgedAlone,
    /// The releases that read it were judged.
    Judged,
    /// A release that reads it could not be rendered.
    NotExamined,
}

/// The accounts of the paths that some unit reads. It is `Noted` if only units that do not change read it.
#[derive(Default)]
pub(super) struct Accounts {
    accounts: BTreeMap<String, Account>,
    /// The paths whose unit has a note of its own.
    explained: BTreeSet<String>,
    /// The paths that a helmfile names, and that change none of its releases.
    without_effect: BTreeSet<String>,
}

pub(super) struct FinalAccounts {
    pub paths: Vec<ChangedPath>,
    pub notes: Vec<String>,
    pub failures: Vec<Failure>,
}

impl Accounts {
    pub fn record<'a>(&mut self, paths: impl IntoIterator<Item = &'a String>, account: Account) {
        for path in paths {
            let own = self.accounts.entry(path.clone()).or_insert(account);
            *own = account.max(*own);
        }
    }

    pub fn explain(&mut self, paths: &[String]) {
        self.explained.extend(paths.iter().cloned());
    }

    pub fn record_no_effect(&mut self, paths: &[String]) {
        self.without_effect.extend(paths.iter().cloned());
    }

    /// The lowest account among some paths. One that a helmfile was run with counts as judged on its own.
    pub fn lowest_of(&self, paths: &[String]) -> Option<Account> {
        let least = |path| if self.without_effect.contains(path) { Account::JudgedAlone } else { Account::Counted };
        paths.iter().map(|path| self.accounts.get(path).copied().unwrap_or(least(path))).min()
    }

    /// `scope` is the folder in which units were looked for.
    pub fn finalize(self, scope: &str, cx: &Context) -> FinalAccounts {
        let excluded = cx.excluded.iter().map(|path| ChangedPath { path: path.clone(), account: Account::Counted });
        let (mut all, mut noted, mut failures) =
            (excluded.collect::<Vec<_>>(), BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for path in &cx.changed {
            let is_submodule = cx.layouts.iter().any(|layout| layout.tree.is_submodule(path));
            let is_deployable = cx.layouts.iter().any(|layout| layout.is_deployable(path));
            let mut note = |reason| {
                noted.entry(reason).or_default().push(path.as_str());
                Account::Noted
            };
            let mut fail = |kind, reason: &str| {
                failures.push(Failure::of_path(kind, path, reason));
                Account::NotExamined
            };
            let account = match self.accounts.get(path) {
                Some(Account::NotExamined) => Account::NotExamined,
                _ if is_submodule => {
                    let cause = cx.layouts.iter().find_map(|layout| layout.tree.resolve(path).err());
                    fail(
                        "Submodule",
                        &format!("{}. {LACKS_SUBMODULE}", cause.map(|it| it.to_string()).unwrap_or_default()),
                    )
                }
                Some(Account::Noted) | None if self.explained.contains(path) => Account::Noted,
                Some(Account::Noted) => note("are read only at a tag or commit, and are judged when that moves"),
                Some(account) => *account,
                None if self.without_effect.contains(path) => note(
                    "change no release of a helmfile, unless for an `environment` or `variables` that `roots` can name",
                ),
                None if cx.is_in_submodule(path) && paths::is_yaml_or_json(path) => {
                    note("are in a submodule, and nothing here reads them")
                }
                None if cx.is_in_submodule(path) => Account::Counted,
                None if !is_deployable
                    && (!paths::is_yaml_or_json(path.trim_end_matches(".gotmpl"))
                        || paths::name(path) == "statewarden.yaml") =>
                {
                    Account::Counted
                }
                None if !is_deployable => note("are other YAML or JSON, and no release was seen to read them"),
                None if candidates::cannot_stand_alone(path, cx) => {
                    note("cannot be rendered alone, and nothing uses them")
                }
                None if paths::below(path, scope).is_none() => {
                    note("are outside the folder that was named, and nothing in it reads them")
                }
                None => fail("File", "no overlay, chart or folder of manifests could be rendered from it"),
            };
            all.push(ChangedPath { path: path.clone(), account });
        }
        all.sort_by(|a, b| a.path.cmp(&b.path));
        let notes =
            noted.into_iter().map(|(reason, paths)| format!("not examined, as they {reason}: {}", listed(&paths)));
        FinalAccounts { paths: all, notes: notes.collect(), failures }
    }
}

/// A `.git` folder in the working tree is not read, as a change could so name an ignored clone of its reviewer's.
const LACKS_SUBMODULE: &str = "Or fetch both its commits in the submodule and run \
    `git submodule absorbgitdirs`, or list it under `exclude`";
