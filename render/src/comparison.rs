//! Compares two revisions: finds what they deploy, and renders what differs.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use anyhow::{Context as _, Result};
use serde_json::Value;
use statewarden::{Finding, KubeVersion, Object};
use statewarden_manifests::{InputError, LocatedFinding};

use crate::{
    blame::{Blame, Trail},
    charts::{Charts, LocalChart},
    data::Data,
    discovery::{self, Start},
    git::Repository,
    parallel::in_parallel,
    paths::{self, Patterns},
    recipe::Recipe,
    release::{self, Cluster},
    survey::Survey,
    tree::Tree,
    units::{Ownership, Planner, Root, Unit, title_of},
    walk::{self, Pair, Rendered, Renders, Units},
};

/// How to render.
pub struct Options<'a> {
    /// Paths whose changes are not looked at, and at which nothing begins.
    pub excluded: Patterns,
    /// By `SOURCE-NAME/CHART` or URL.
    pub local_charts: Vec<(String, LocalChart)>,
    /// Secrets, ConfigMaps and sources that only the cluster has. One without a namespace serves in any.
    pub supplied: &'a [Object],
    /// For charts.
    pub kube_version: KubeVersion,
    /// Where downloaded charts are kept.
    pub cache: Option<PathBuf>,
    /// Told how many renders are done, how many are known to be needed, and what is being rendered.
    pub progress: &'a (dyn Fn(usize, usize, &str) + Sync),
}

/// What a change does to the repository's releases.
pub struct Comparison {
    /// Those with a release that changes.
    pub clusters: Vec<Cluster>,
    /// How many releases changed and were rendered.
    pub examined: usize,
    /// How many the change does not reach.
    pub unchanged: usize,
    /// One for each changed release that could not be rendered.
    pub failures: Vec<InputError>,
    /// What was unknown, or left out.
    pub notes: Vec<String>,
    blame: Blame,
    /// The changed manifests that no unit has been seen to read.
    unclaimed: BTreeSet<String>,
}

/// What the steps of a comparison share.
pub(crate) struct Context<'a> {
    repository: &'a Repository,
    options: &'a Options<'a>,
    ownership: Ownership,
    charts: Charts,
    supplied: HashMap<String, Value>,
    pub written: [HashMap<String, Value>; 2],
    pub has_changed_chart: bool,
    pub progress: Progress,
}

#[derive(Default)]
pub(crate) struct Progress {
    done: AtomicUsize,
    expected: AtomicUsize,
}

/// Renders what differs between two revisions, for the clusters that begin in the folder that the repository was opened at.
pub fn compare(repository: &Repository, [base, head]: [Tree; 2], options: &Options) -> Result<Comparison> {
    let head = head.ignoring(&options.excluded, &base);
    let trees = [Arc::new(base), Arc::new(head)];
    let surveys = trees.each_ref().map(|tree| Survey::of(tree, &options.excluded));
    let cx = Context::new(repository, options, &trees, &surveys)?;

    let nothing = HashMap::new();
    let recipes = |root: &Root| [0, 1].map(|side| Unit::Root(root.clone()).plan(&cx.planner(side, &nothing)));
    let mut starts = discovery::starts(&surveys, |root| recipes(root).iter().any(Recipe::may_lead_on));
    // A folder that is only a part of some cluster is judged as that part.
    let is_chosen = |start: &Start| paths::below(&start.folder, repository.prefix()).is_some();
    let is_partial = starts.iter().any(is_chosen) && !starts.iter().all(is_chosen);
    starts.retain(|start| !is_partial || is_chosen(start));

    let mut renders = Renders::default();
    let walked = loop {
        let groups = grouped(&starts, &surveys, recipes).into_iter();
        let walked = groups.map(|group| {
            Ok((walk::walk(&group, &mut renders, &cx).with_context(|| format!("in {}/", group[0].folder))?, group))
        });
        let walked = walked.collect::<Result<Vec<_>>>()?;
        let Some(deployed) = deployed_starts(&walked) else { break walked };
        starts.retain(|start| start.root().is_none_or(|root| !deployed.contains(root)));
    };

    let mut comparison = Comparison::new(&trees, &surveys, &walked);
    comparison.unclaimed.retain(|path| !is_partial || paths::below(path, repository.prefix()).is_some());
    for (units, group) in &walked {
        let name = if let [start] = group.as_slice() { &start.folder } else { "" };
        release::assemble(name, units, &mut comparison, &cx);
    }
    comparison.conclude(starts.is_empty())
}

/// The starts of each cluster. Folders and overlays share one, unless they define the same object, as two environments do.
fn grouped(starts: &[Start], surveys: &[Survey; 2], recipes: impl Fn(&Root) -> [Recipe; 2]) -> Vec<Vec<Start>> {
    let files: [HashMap<_, _>; 2] =
        surveys.each_ref().map(|survey| survey.manifests.iter().map(|(path, objects)| (path, objects)).collect());
    let (mut alone, mut shared) = (Vec::new(), Vec::<(HashSet<_>, Vec<_>)>::new());
    for start in starts {
        let Some(root) = start.root().filter(|_| !start.stands_alone()) else {
            alone.push(vec![start.clone()]);
            continue;
        };
        let mut defined = HashSet::new();
        for (side, recipe) in recipes(root).iter().enumerate() {
            let objects = recipe.files.keys().filter_map(|path| files[side].get(path).copied()).flatten();
            defined
                .extend(objects.filter(|object| object.kind() != "Namespace").map(|object| (side, title_of(object))));
        }
        match shared.iter_mut().find(|(taken, _)| taken.is_disjoint(&defined)) {
            Some((taken, group)) => {
                taken.extend(defined);
                group.push(start.clone());
            }
            None => shared.push((defined, vec![start.clone()])),
        }
    }
    alone.into_iter().chain(shared.into_iter().map(|(_, group)| group)).collect()
}

/// The roots whose every file is read by a unit that they do not lead to themselves, if there are any.
fn deployed_starts(walked: &[(Units, Vec<Start>)]) -> Option<BTreeSet<Root>> {
    let mut readers: HashMap<&str, BTreeSet<&str>> = HashMap::new();
    for (units, _) in walked {
        for (title, pair) in units {
            for (side, node) in pair.0.iter().enumerate().filter_map(|(side, node)| Some((side, node.as_ref()?))) {
                let upwards =
                    std::iter::successors(Some(title), |title| units.get(*title)?.0[side].as_ref()?.parent.as_ref());
                let top = upwards.last().unwrap_or(title);
                for path in node.recipe.files.keys() {
                    readers.entry(path).or_default().insert(top);
                }
            }
        }
    }
    let (mut deployed, mut gone) = (BTreeSet::new(), BTreeSet::new());
    for (units, root) in
        walked.iter().flat_map(|(units, group)| group.iter().filter_map(move |start| Some((units, start.root()?))))
    {
        let title = root.title();
        let mut files =
            units.get(&title).into_iter().flat_map(Pair::nodes).flat_map(|node| node.recipe.files.keys()).peekable();
        let has_other_reader =
            |path: &String| readers[path.as_str()].iter().any(|top| *top != title && !gone.contains(*top));
        if files.peek().is_some() && files.all(has_other_reader) {
            deployed.insert(root.clone());
            gone.insert(title);
        }
    }
    Some(deployed).filter(|deployed| !deployed.is_empty())
}

impl<'a> Context<'a> {
    fn new(
        repository: &'a Repository,
        options: &'a Options,
        trees: &[Arc<Tree>; 2],
        surveys: &[Survey; 2],
    ) -> Result<Self> {
        let remotes = repository.remote_urls();
        let names = surveys.iter().flat_map(|survey| survey.own_names(&remotes)).collect();
        let supplied = options
            .supplied
            .iter()
            .map(Object::to_value)
            .map(crate::secrets::masked)
            .map(|object| (title_of(&object), object));
        let is_in_chart = |tree: &Tree, path: &str| {
            path.ends_with(".tgz")
                || paths::ancestors(path).any(|folder| tree.is_file(&paths::child(folder, "Chart.yaml")))
        };
        let has_changed_chart = trees
            .iter()
            .any(|tree| tree.paths().any(|path| is_in_chart(tree, path) && !trees[0].agrees_with(&trees[1], path)));
        Ok(Self {
            repository,
            options,
            ownership: Ownership { names, trees: trees.clone() },
            charts: Charts::new(options.cache.clone(), options.kube_version, surveys[0].addresses(&trees[0]))?,
            supplied: supplied.collect(),
            written: surveys.each_ref().map(Survey::referable),
            has_changed_chart,
            progress: Progress::default(),
        })
    }

    pub fn planner<'p>(&'p self, side: usize, rendered: &'p HashMap<String, Value>) -> Planner<'p> {
        Planner {
            repository: self.repository,
            tree: &self.ownership.trees[side],
            ownership: &self.ownership,
            local_charts: &self.options.local_charts,
            objects: [&self.supplied, rendered, &self.written[side]],
        }
    }

    pub fn render(&self, title: &str, recipe: &Recipe) -> Rendered {
        (self.options.progress)(self.progress.done.load(Relaxed), self.progress.expected.load(Relaxed), title);
        let rendered = recipe.render(&self.charts).map(Arc::from).map_err(|error| format!("{error:#}"));
        self.progress.done.fetch_add(1, Relaxed);
        rendered
    }

    /// A second render of each chart in which a Secret or a pod's variables differ, which may be by chance.
    pub fn render_again<'u>(&self, units: &[(&'u String, &'u Pair)]) -> HashMap<&'u str, Vec<Value>> {
        let differing = units.iter().filter_map(|(title, pair)| {
            let [Some(old), Some(new)] = &pair.0 else { return None };
            let may_be_random = |object: &&Value| object.kind() == "Secret" || object.at("spec.template").is_object();
            let differs = new.objects().iter().filter(may_be_random).any(|object| !old.objects().contains(object));
            (new.recipe.has_chart() && pair.failure().is_none() && differs).then_some((title.as_str(), &new.recipe))
        });
        let jobs: Vec<_> = differing.collect();
        self.progress.expect(jobs.len());
        in_parallel(&jobs, |(title, recipe)| Some((*title, self.render(title, recipe).ok()?.to_vec())))
            .into_iter()
            .flatten()
            .collect()
    }
}

impl Progress {
    pub fn expect(&self, more: usize) {
        self.expected.fetch_add(more, Relaxed);
    }
}

impl Comparison {
    fn new(trees: &[Arc<Tree>; 2], surveys: &[Survey; 2], walked: &[(Units, Vec<Start>)]) -> Self {
        let nodes = walked.iter().flat_map(|(units, _)| units.values()).flat_map(Pair::nodes);
        let read: HashSet<_> = nodes.flat_map(|node| node.recipe.files.keys()).collect();
        let is_in_chart =
            |survey: &Survey, path: &str| paths::ancestors(path).any(|folder| survey.charts.contains(folder));
        let mut unclaimed = BTreeSet::new();
        for (survey, tree) in surveys.iter().zip(trees) {
            let of_charts =
                tree.paths().filter(|path| is_in_chart(survey, path) && paths::is_yaml(path)).map(str::to_owned);
            let manifests = survey.manifests.iter().map(|(path, _)| path.clone()).chain(of_charts);
            unclaimed.extend(manifests.filter(|path| !read.contains(path) && !trees[0].agrees_with(&trees[1], path)));
        }
        let (clusters, failures, notes) = (Vec::new(), Vec::new(), Vec::new());
        Self { clusters, examined: 0, unchanged: 0, failures, notes, blame: Blame::new(trees.clone()), unclaimed }
    }

    /// Puts a finding at the line that most likely caused it.
    pub fn locate(&self, cluster: &Cluster, finding: Finding) -> LocatedFinding {
        self.blame.locate(cluster, finding)
    }

    /// A unit that was not built stands for the HelmReleases in it too.
    pub(crate) fn count(&mut self, pair: &Pair) {
        let unbuilt = pair.nodes().next().filter(|node| node.rendered.is_none() && !node.recipe.is_chart());
        self.unchanged += unbuilt.map_or(0, |node| node.recipe.count_of("HelmRelease"));
        *if pair.is_changed() { &mut self.examined } else { &mut self.unchanged } += 1;
    }

    /// A unit that does not change matters only if a changed file that nothing else reads may be its own.
    pub(crate) fn fail(&mut self, title: &str, pair: &Pair, cause: &str, trail: &Trail) {
        let may_hide =
            pair.nodes().any(|node| node.recipe.may_lead_on() || matches!(*node.unit, Unit::ApplicationSet(_)));
        let files = || pair.nodes().flat_map(|node| node.recipe.files.keys());
        let is_near = |path: &str| files().any(|own| paths::below(path, paths::parent(own)).is_some());
        let hidden = self.unclaimed.iter().find(|path| may_hide || is_near(path));
        if !pair.is_changed() && hidden.is_none() {
            self.unchanged += 1;
            if may_hide || pair.nodes().all(|node| node.recipe.fault.is_none()) {
                self.notes
                    .push(format!("{title} is unchanged, and could not be rendered to judge the others: {cause}"));
            }
            return;
        }
        let mut failure =
            InputError::new(hidden.map_or(title, String::as_str), format!("{title} was not examined: {cause}"));
        if let Some(place) = self.blame.first_cause(trail).filter(|_| pair.is_changed()) {
            (failure.file, failure.line, failure.column) = (place.file, Some(place.line), Some(place.column));
        }
        self.failures.push(failure);
    }

    fn conclude(mut self, found_nothing: bool) -> Result<Self> {
        anyhow::ensure!(
            !found_nothing,
            "found nothing that is deployed: no Flux or Argo CD unit, kustomization, chart or manifest"
        );
        if let Some(first) = self.unclaimed.first() {
            let others =
                Some(self.unclaimed.len() - 1).filter(|more| *more > 0).map(|more| format!(" and {more} more files"));
            self.notes.push(format!(
                "the change to {first}{} was not examined, as nothing was found to deploy it",
                others.unwrap_or_default()
            ));
        }
        let mut seen = HashSet::new();
        self.notes.retain(|note| seen.insert(note.clone()));
        Ok(self)
    }
}
