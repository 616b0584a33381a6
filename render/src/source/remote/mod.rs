//! Other git repositories and files on the web. They are fetched outside the sandbox, and each only once.

mod git;
mod http;
mod submodules;
mod url;

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use parking_lot::Mutex;

use self::git::Fetch;
pub(crate) use self::url::GitUrl;
use super::{
    blob::Blob,
    cache::{self, Cache},
    copy::LocalCopy,
    repository::Repository,
    revision,
    tree::Tree,
};
use crate::{error::Misconfiguration, memo::Memo, secrets::without_credentials};

const TIME_LIMIT: Duration = Duration::from_secs(300);
/// Of revisions, and of files. What is fetched may name more without end.
const MAX_FETCHES: usize = 500;

/// Shows a line of text until the next.
pub type Progress<'a> = &'a (dyn Fn(&str) + Sync);

pub(crate) struct Remotes<'a> {
    cache: Cache,
    /// The setting `sources`.
    copies: Vec<(String, LocalCopy)>,
    progress: Progress<'a>,
    /// The identities and origins of the addresses that the base names.
    trusted: Mutex<BTreeSet<String>>,
    /// A tree is read through its repository.
    opened: Memo<PathBuf, Arc<Repository>>,
    /// By address, revision and trust.
    trees: Memo<(String, String, bool), Arc<Tree>>,
    files: Memo<(String, bool), Blob>,
}

impl<'a> Remotes<'a> {
    pub fn new(cache: Option<PathBuf>, copies: Vec<(String, LocalCopy)>, progress: Progress<'a>) -> Result<Self> {
        let (trusted, opened, trees, files) = Default::default();
        Ok(Self { cache: Cache::new(cache)?, copies, progress, trusted, opened, trees, files })
    }

    /// Lets a repository have the user's credentials, and the files of its host be read though they are not public.
    pub fn trust(&self, url: &str) {
        self.trusted.lock().extend(GitUrl::parse(url).into_iter().flat_map(|url| [url.identity(), url.origin()]));
    }

    /// The local copy that the settings name for a repository or a file.
    pub fn copy_of(&self, url: &str) -> Option<&LocalCopy> {
        let name = |url: &str| GitUrl::parse(url).map_or_else(|| url.to_owned(), GitUrl::name);
        self.copies.iter().find(|(own, _)| name(own) == name(url)).map(|(_, copy)| copy)
    }

    /// The files at a branch, a tag, a commit or a range of versions. If the base asks, its submodules are trusted.
    pub fn tree(&self, url: &str, revision: &str, is_for_base: bool) -> Result<Arc<Tree>> {
        self.nested_tree(url, revision, is_for_base, 0)
    }

    fn nested_tree(&self, url: &str, revision: &str, is_for_base: bool, depth: usize) -> Result<Arc<Tree>> {
        let is_trusted = GitUrl::parse(url).is_some_and(|url| self.trusted.lock().contains(&url.identity()));
        let title = format!("{} at {revision}", without_credentials(url));
        self.trees.get((url.to_owned(), revision.to_owned(), is_trusted), || {
            ensure!(self.trees.count() <= MAX_FETCHES, "more than the limit of {MAX_FETCHES} revisions are named");
            let tree = match self.copy_of(url) {
                Some(copy) => self.in_clone(copy, revision).with_context(|| format!("cannot read {title}"))?,
                None => self.fetch(url, revision, is_trusted, &title).map_err(|error| {
                    let unsent = "No credentials were sent, as the base does not name this repository. ";
                    let advice =
                        format!("{}The setting `sources` can name a local clone", if is_trusted { "" } else { unsent });
                    explained(error, url, &title, &advice)
                })?,
            };
            let whole = self.add_submodules(&tree, Some(url), &|_| true, is_for_base, depth);
            Ok(Arc::new(Tree::clone(&whole).with_origin(title)))
        })
    }

    fn in_clone(&self, copy: &LocalCopy, revision: &str) -> Result<Arc<Tree>> {
        let LocalCopy::Outside(folder) = copy else {
            bail!("the setting `sources` names a part of this repository for it, and not a clone")
        };
        let lacks = || format!("its clone in {} lacks that revision: run `git fetch --tags` there", folder.display());
        self.open(folder)?.at(revision).with_context(lacks)
    }

    fn fetch(&self, url: &str, revision: &str, is_trusted: bool, title: &str) -> Result<Arc<Tree>> {
        let over_https = GitUrl::parse(url).context("only https, http, ssh and git are supported")?.over_https();
        let (start, progress) = (Instant::now(), &|bytes| self.show(title, bytes));
        let from = |url| {
            Fetch { url, is_trusted, cache: &self.cache, max_bytes: git::MAX_BYTES, start, progress }.revision(revision)
        };
        let (folder, commit) = match &over_https {
            None => from(url),
            Some(https) if is_trusted => from(https).or_else(|_| from(url)),
            Some(https) => from(https),
        }?;
        self.open(&folder)?.tree(&commit)
    }

    fn open(&self, folder: &Path) -> Result<Arc<Repository>> {
        self.opened.get(folder.to_owned(), || Repository::open_clone(folder).map(Arc::new))
    }

    /// One whose URL has a version or a commit in it is taken never to change.
    pub fn file(&self, url: &str) -> Result<Blob> {
        let is_trusted = GitUrl::parse(url).is_some_and(|url| self.trusted.lock().contains(&url.origin()));
        self.files.get((url.to_owned(), is_trusted), || {
            ensure!(self.files.count() <= MAX_FETCHES, "more than the limit of {MAX_FETCHES} remote files are named");
            let (path, title) = (GitUrl::parse(url).map_or("", |url| url.path), without_credentials(url));
            let is_pinned = revision::has_version(path) || path.split('/').any(revision::is_commit);
            let place = |is_lasting| self.cache.place(&["file", url], is_trusted, is_lasting);
            let kept = place(is_pinned);
            if cache::touch(&kept) {
                return Ok(Blob::on_disk(kept));
            }
            let bytes = http::download(url, is_trusted, &|bytes| self.show(&title, bytes))
                .map_err(|error| explained(error, url, &title, "The setting `sources` can name a local copy"))?;
            // It may be a page that asks to sign in.
            let place = if bytes.trim_ascii_start().starts_with(b"<") { place(false) } else { kept };
            cache::store(&place, &bytes)?;
            Ok(Blob::on_disk(place))
        })
    }

    fn show(&self, title: &str, bytes: u64) {
        (self.progress)(&format!("Fetching, {} MiB so far: {title}", bytes >> 20));
    }
}

fn explained(error: anyhow::Error, url: &str, title: &str, advice: &str) -> anyhow::Error {
    let cause = format!("{error:#}").replace(url, &without_credentials(url));
    let message = format!("cannot fetch {title}: {}. {advice}", cause.trim_end_matches('.'));
    if error.is::<Misconfiguration>() { Misconfiguration(message).into() } else { anyhow!(message) }
}
