//! What the steps of a comparison share: the two revisions, and each plan and render, which is made once.

use std::{
    collections::{BTreeSet, HashMap},
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use anyhow::Result;
use parking_lot::Mutex;
use rayon::prelude::*;
use serde_json::Value;
use statewarden::{KubeVersion, Object};

use super::{
    configured,
    graph::{BASE, PlannedUnit, Rendered, SIDES},
};
use crate::{
    build::{Builder, custom_apis},
    error::RenderError,
    paths::Patterns,
    secrets,
    source::{Commit, LocalCopy, Progress, Remotes, Repository, Revisions, Tree},
    units::{Apis, ClusterObjects, Layout, Mode, ObjectIndex, OwnUrls, PlanContext, Planner, Unit, as_upgrade},
};

/// How to render.
pub struct Options<'a> {
    /// Paths whose changes are not looked at, and at which nothing begins.
    pub excluded: Patterns,
    /// The same in the base's settings, which still hold for what the change deletes.
    pub was_excluded: Patterns,
    /// By `SOURCE-NAME/CHART` or URL.
    pub local_charts: Vec<(String, LocalCopy)>,
    /// Clones of other repositories and copies of remote files, by URL.
    pub sources: Vec<(String, LocalCopy)>,
    /// Where the clusters begin, by paths from the repository's root. With none, that is discovered.
    pub roots: Vec<statewarden::Root>,
    /// The base's, if the change has edited those, and so has a say in what the base renders.
    pub earlier_roots: Option<Vec<statewarden::Root>>,
    /// Secrets, ConfigMaps and sources that only the cluster has. One without a namespace serves in any.
    pub supplied: &'a [Object],
    /// For charts.
    pub kube_version: KubeVersion,
    /// Where downloads and slow builds are kept.
    pub cache: Option<PathBuf>,
    /// Render every unit, whether or not the change reaches it.
    pub all: bool,
    /// Told what is being fetched or rendered.
    pub progress: Progress<'a>,
}

/// What all the comparisons of a run share.
pub(super) struct Session<'a> {
    pub repository: &'a Repository,
    pub options: Options<'a>,
    pub revisions: &'a Revisions,
    pub supplied: ObjectIndex,
    /// Those of the revisions, with the submodules that had to be fetched.
    pub trees: [Arc<Tree>; 2],
    own_remotes: Vec<String>,
    remotes: Remotes<'a>,
    builder: Builder,
    /// By the title of their unit.
    rendered: Mutex<HashMap<String, Vec<Arc<PlannedUnit>>>>,
    done: AtomicUsize,
    expected: AtomicUsize,
}

pub(super) struct Context<'a> {
    pub session: &'a Session<'a>,
    pub layouts: [Layout; 2],
    pub written: [ObjectIndex; 2],
    /// Those of any file at the base. They stand in for a cluster's own until it is known which files that deploys.
    pub written_apis: Apis,
    /// The paths that differ, but for those that are excluded.
    pub changed: BTreeSet<String>,
    pub excluded: BTreeSet<String>,
    nothing: ObjectIndex,
    own_urls: OwnUrls,
    plans: Mutex<HashMap<PlanKey, Vec<CachedPlan>>>,
    /// By the addresses of the two plans, which `plans` keeps alive.
    upgrades: Mutex<HashMap<[usize; 2], Arc<PlannedUnit>>>,
}

/// The sides of a unit's spec and of its files, and its title.
type PlanKey = ([usize; 2], String);

/// A plan, with what it depends on.
struct CachedPlan {
    plan: Arc<PlannedUnit>,
    mode: Mode,
}

impl<'a> Session<'a> {
    pub fn new(repository: &'a Repository, revisions: &'a Revisions, options: Options<'a>) -> Result<Self> {
        let supplied: Vec<_> = options.supplied.iter().map(|object| secrets::masked(object.to_value())).collect();
        let cache = options.cache.as_deref();
        let mut session = Self {
            repository,
            revisions,
            trees: revisions.trees.clone(),
            supplied: ObjectIndex::among(&supplied),
            own_remotes: repository.remote_urls(),
            remotes: Remotes::new(
                cache.map(|folder| folder.join("sources")),
                options.sources.clone(),
                options.progress,
            )?,
            builder: Builder::new(cache, options.kube_version, &supplied)?,
            options,
            rendered: Mutex::default(),
            done: AtomicUsize::new(0),
            expected: AtomicUsize::new(0),
        };
        session.trees = SIDES.map(|side| session.with_submodules(&revisions.trees[side], side == BASE));
        configured::ensure_usable(&session.options.roots, session.trees.each_ref().map(|tree| &**tree))?;
        Ok(session)
    }

    fn with_submodules(&self, tree: &Arc<Tree>, is_base: bool) -> Arc<Tree> {
        let is_wanted =
            |path: &str| !self.options.excluded.matches(path) && !self.options.excluded.matches(&format!("{path}/."));
        self.remotes.with_submodules(tree, self.repository.origin_url().as_deref(), &is_wanted, is_base)
    }

    /// The files as they were just before a commit of the base's history.
    pub fn before(&self, commit: &Commit) -> Result<Arc<Tree>> {
        Ok(self.with_submodules(&self.repository.before(commit)?, false))
    }

    /// Lets the addresses that a revision names have the user's credentials, if it is the change's own base.
    pub fn trust(&self, layout: &Layout) {
        if self.is_base(layout) {
            self.builder.charts.trust(layout.addresses());
            layout.remote_urls().iter().for_each(|url| self.remotes.trust(url));
        }
    }

    /// By pointer, as the trees that are made up from the base's history or from the head must not be trusted.
    fn is_base(&self, layout: &Layout) -> bool {
        Arc::ptr_eq(&layout.tree, &self.trees[BASE])
    }

    /// Renders those that are not rendered yet, and equal recipes only once.
    pub fn render<'p>(&self, plans: impl IntoIterator<Item = &'p Arc<PlannedUnit>>) {
        let mut known = self.rendered.lock();
        let with_original = |plan: &'p Arc<PlannedUnit>| {
            let same_title = known.entry(plan.unit.title()).or_default();
            let original = same_title.iter().find(|other| other.recipe == plan.recipe).cloned();
            same_title.extend(original.is_none().then(|| plan.clone()));
            (plan, original)
        };
        let mut jobs: Vec<_> =
            plans.into_iter().filter(|plan| plan.rendered.get().is_none()).map(with_original).collect();
        drop(known);
        let duplicates: Vec<_> = jobs.extract_if(.., |(_, original)| original.is_some()).collect();
        self.expected.fetch_add(jobs.len(), Relaxed);
        // Another cluster's thread may be at the original, or not have begun it.
        let render = |(plan, original): &(&Arc<PlannedUnit>, Option<Arc<PlannedUnit>>)| {
            let original = original.as_ref().unwrap_or(plan);
            let rendered = original.rendered.get_or_init(|| self.render_one(original)).clone();
            plan.rendered.get_or_init(|| rendered);
        };
        // One render can take a hundred times as long as another, so they are handed out singly.
        jobs.par_iter().with_max_len(1).for_each(render);
        duplicates.iter().for_each(render);
    }

    pub fn render_uncached(&self, plans: &[&PlannedUnit]) -> Vec<Result<Arc<[Value]>, RenderError>> {
        self.expected.fetch_add(plans.len(), Relaxed);
        plans.par_iter().with_max_len(1).map(|plan| Ok(self.render_one(plan)?.objects.clone())).collect()
    }

    fn render_one(&self, plan: &PlannedUnit) -> Rendered {
        let (done, all) = (self.done.load(Relaxed), self.expected.load(Relaxed));
        (self.options.progress)(&format!("Rendering {done}/{all}: {}", plan.unit.title()));
        let rendered = self.builder.render(&plan.recipe).map(Arc::from);
        self.done.fetch_add(1, Relaxed);
        rendered
    }
}

impl<'a> Context<'a> {
    pub fn new(session: &'a Session<'a>, [base, head]: &[Arc<Tree>; 2]) -> Self {
        let patterns = &session.options.excluded;
        let (excluded, changed): (BTreeSet<_>, _) = head.changes_from(base).into_iter().partition(|path| {
            patterns.matches(path) || (!head.has(path) && session.options.was_excluded.matches(path))
        });
        // A new file stays, as a unit that is not excluded may now name it.
        let head = head.with(excluded.iter().filter(|path| base.has(path)), base);
        let layouts = [base.clone(), Arc::new(head)].map(|tree| Layout::of(tree, patterns));
        session.trust(&layouts[BASE]);
        Self {
            session,
            written: layouts
                .each_ref()
                .map(|layout| ObjectIndex::unambiguous(layout.objects().map(|(_, object)| object))),
            written_apis: Arc::new(layouts[BASE].objects().flat_map(|(_, object)| custom_apis(object)).collect()),
            own_urls: OwnUrls::new(&session.own_remotes, &layouts),
            layouts,
            changed,
            excluded,
            nothing: ObjectIndex::default(),
            plans: Mutex::default(),
            upgrades: Mutex::default(),
        }
    }

    /// For a unit that no other defines.
    pub fn plan_alone(&self, unit: &Unit, side: usize) -> Arc<PlannedUnit> {
        self.plan(unit, side, self.without_others(side), Mode::default())
    }

    /// The same, so that it can be rendered.
    pub fn plan_in_full(&self, unit: &Unit, side: usize) -> Arc<PlannedUnit> {
        let plan = self.plan_alone(unit, side);
        let mode = Mode { may_fetch: true, ..Mode::default() };
        if plan.recipe.is_unfetched { self.plan(unit, side, self.without_others(side), mode) } else { plan }
    }

    fn without_others(&self, side: usize) -> ClusterObjects<'_> {
        ClusterObjects { rendered: &self.nothing, written: &self.written[side], apis: &self.written_apis }
    }

    pub fn plan(&self, unit: &Unit, side: usize, known: ClusterObjects, mode: Mode) -> Arc<PlannedUnit> {
        // The base names an address also by way of a variable or a patch.
        let is_trusted = self.session.is_base(&self.layouts[side]) && self.session.options.earlier_roots.is_none();
        let plan = self.plan_across(unit, [side; 2], known, Mode { is_trusted, ..mode });
        if is_trusted {
            self.session.builder.charts.trust(plan.recipe.downloads().map(|remote| remote.url.clone()));
        }
        plan
    }

    /// For a spec of one side and the files of another. No address that it names is trusted, as the head may name it.
    pub fn plan_across(
        &self,
        unit: &Unit,
        sides @ [spec_side, files_side]: [usize; 2],
        known: ClusterObjects,
        mode: Mode,
    ) -> Arc<PlannedUnit> {
        // Its Applications may read this repository, wherever its generators look.
        let mode = Mode { may_fetch: mode.may_fetch || matches!(unit, Unit::ApplicationSet(_)), ..mode };
        let key = (sides, unit.title());
        let holds = |kept: &&CachedPlan| {
            let resolves_the_same =
                || kept.plan.lookups.iter().all(|(object, earlier)| known.resolve(object) == *earlier);
            let sees_the_same = || kept.plan.recipe.apis == *known.apis || !kept.plan.recipe.sees_apis;
            let is_alike = kept.mode == mode
                || (kept.mode.has_switched == mode.has_switched && kept.plan.recipe.remotes.is_empty());
            is_alike && kept.plan.unit == *unit && resolves_the_same() && sees_the_same()
        };
        if let Some(kept) = self.plans.lock().get(&key).and_then(|all| all.iter().find(holds)) {
            return kept.plan.clone();
        }
        let Session { repository, revisions, options, supplied, builder, remotes, .. } = self.session;
        let context = PlanContext {
            repository,
            remotes,
            layout: &self.layouts[files_side],
            chart_copies: &self.layouts[spec_side].tree,
            own_urls: &self.own_urls,
            targets: &revisions.targets,
            local_charts: &options.local_charts,
            templates: &|jobs| builder.fill_templates(jobs),
            supplied,
        };
        let planner = Planner::new(&context, known, mode);
        let (recipe, lookups) = (unit.plan(&planner), planner.lookups.take());
        let plan = Arc::new(PlannedUnit::new(unit.clone(), recipe, lookups));
        self.plans.lock().entry(key).or_default().push(CachedPlan { plan: plan.clone(), mode });
        plan
    }

    /// A plan of the head, with what it takes over from the release that the base has deployed.
    pub fn plan_upgrade(&self, old: &Arc<PlannedUnit>, new: Arc<PlannedUnit>) -> Arc<PlannedUnit> {
        let key = [old, &new].map(|plan| Arc::as_ptr(plan).addr());
        if let Some(kept) = self.upgrades.lock().get(&key) {
            return kept.clone();
        }
        let recipe = as_upgrade((&old.unit, &old.recipe), (&new.unit, &new.recipe), &self.session.builder.charts);
        let plan = recipe.map_or_else(
            || new.clone(),
            |recipe| Arc::new(PlannedUnit::new(new.unit.clone(), recipe, new.lookups.clone())),
        );
        self.upgrades.lock().entry(key).or_insert(plan).clone()
    }

    pub fn is_in_submodule(&self, path: &str) -> bool {
        self.layouts.iter().any(|layout| layout.tree.is_in_submodule(path))
    }

    pub fn has_several_environments(&self, helmfile: &str) -> bool {
        self.layouts.iter().any(|layout| layout.helmfiles.get(helmfile).is_some_and(|all| all.len() > 1))
    }

    /// The changed paths that a plan reads.
    pub fn changes_in<'p>(&self, plan: &'p PlannedUnit) -> impl Iterator<Item = &'p String> {
        plan.recipe.inputs.iter().filter(|path| self.changed.contains(*path))
    }
}
