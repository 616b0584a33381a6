//! The setting `roots`, as the roots of one revision.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use globset::GlobBuilder;

use crate::{
    data, paths,
    source::{Blob, Tree},
    units::{Given, Layout, Root, helmfile, is_kustomization, kustomization_in},
};

const MAX_ROOTS: usize = 2000;

/// Fails on a root that neither revision has, as a typo would leave its cluster out.
pub(super) fn ensure_usable(settings: &[statewarden::Root], trees: [&Tree; 2]) -> Result<()> {
    for setting in settings {
        let check = || {
            let either =
                |pattern: &str| -> Result<_> { Ok(&matches(trees[0], pattern)? | &matches(trees[1], pattern)?) };
            for pattern in [&setting.path].into_iter().chain(&setting.values) {
                ensure!(!either(pattern)?.is_empty(), "the repository has no {pattern}");
            }
            let patterns = setting.values.iter().filter(|file| is_pattern(file)).count();
            ensure!(patterns <= 1, "only one of its files of values may have wildcards");
            let is_any = |test: &dyn Fn(&Tree, &str) -> bool| -> Result<_> {
                Ok(either(&setting.path)?.iter().any(|path| trees.iter().any(|tree| test(tree, whole_of(path)))))
            };
            ensure!(setting.values.is_empty() || is_any(&is_chart)?, "it has values, but is no chart");
            ensure!(is_any(&may_deploy)?, "it is no manifest. A chart's files of values go under its `values`");
            let Some(name) = &setting.environment else { return Ok(()) };
            ensure!(
                is_any(&|tree, path| helmfile_at(tree, path).is_some())?,
                "it has an environment, but is no helmfile"
            );
            let has_it = |tree: &Tree, path: &str| {
                helmfile_at(tree, path).is_some_and(|file| helmfile::environments::may_have(tree, &file, name))
            };
            ensure!(is_any(&has_it)?, "the helmfile has no environment {name}");
            Ok(())
        };
        check().with_context(|| format!("in the setting `roots`, for {}", setting.path))?;
    }
    Ok(())
}

/// The change's roots, but the `earlier` ones in place of those whose files it has moved.
pub(super) fn for_base(
    settings: &[statewarden::Root],
    earlier: &[statewarden::Root],
    [base, head]: [&Tree; 2],
) -> Vec<statewarden::Root> {
    let fits = |setting: &statewarden::Root, tree| {
        [&setting.path].into_iter().chain(&setting.values).all(|it| matches(tree, it).is_ok_and(|all| !all.is_empty()))
    };
    let (mut kept, new): (Vec<_>, Vec<_>) = settings.iter().partition(|setting| fits(setting, base));
    let is_moved = |old: &&statewarden::Root| {
        !new.is_empty() && !settings.contains(old) && (!fits(old, head) || new.iter().any(|it| it.path == old.path))
    };
    let moved: Vec<_> = earlier.iter().filter(is_moved).collect();
    kept.extend(new.iter().filter(|setting| moved.iter().all(|old| old.path != setting.path)));
    kept.into_iter().chain(moved).cloned().collect()
}

/// Deleting a file of values deletes no release, so one that `head` lacks counts only if it may have been renamed.
pub(super) fn roots(settings: &[statewarden::Root], layout: &Layout, head: &Tree) -> Result<Vec<Root>> {
    let (tree, mut roots) = (&layout.tree, Vec::new());
    for setting in settings {
        let mut choices = vec![Vec::new()];
        for pattern in &setting.values {
            let [own, later] = [matches(tree, pattern)?, matches(head, pattern)?];
            let files = if is_pattern(pattern) && later.is_subset(&own) { later } else { own };
            // One that only the other revision has is left out, as where the change adds it to the root.
            if is_pattern(pattern) || !files.is_empty() {
                choices = files
                    .iter()
                    .flat_map(|file| choices.iter().map(|it| [it, std::slice::from_ref(file)].concat()))
                    .collect();
            }
        }
        for path in matches(tree, &setting.path)? {
            for (root, values) in at(whole_of(&path), setting, layout)?
                .into_iter()
                .flat_map(|root| choices.iter().map(move |it| (root.clone(), it)))
            {
                let matched = values.iter().filter(|file| !setting.values.contains(file));
                let label = format!("{setting:?} {path} {:?} {:?}", root.environment(), Vec::from_iter(matched));
                let (variables, cluster) = (setting.variables.iter().cloned().collect(), setting.cluster.clone());
                let given = Given { label, values: values.clone(), variables, cluster, deployer: setting.deployer };
                roots.push(Root::Configured(root.into(), given));
                ensure!(
                    roots.len() <= MAX_ROOTS,
                    "the setting `roots` comes to more than the limit of {MAX_ROOTS} roots"
                );
            }
        }
    }
    Ok(roots)
}

fn at(path: &str, setting: &statewarden::Root, layout: &Layout) -> Result<Vec<Root>> {
    let (tree, own) = (&layout.tree, path.to_owned());
    if let Some(file) = helmfile_at(tree, path).filter(|_| setting.values.is_empty()) {
        let environments =
            setting.environment.clone().map_or_else(|| helmfile::environments::of(tree, &file), |only| vec![only]);
        return Ok(environments.into_iter().map(|environment| Root::Helmfile(file.clone(), environment)).collect());
    }
    let root = if !tree.is_folder(path) {
        Root::File(own)
    } else if kustomization_in(tree, path).is_some() && setting.values.is_empty() {
        Root::Overlay(own)
    } else if is_chart(tree, path) {
        Root::Chart(own, None)
    } else {
        Root::Tree(own)
    };
    Ok(vec![root])
}

/// The file that describes an overlay or a chart stands for its folder.
fn whole_of(path: &str) -> &str {
    if is_kustomization(path) || paths::name(path) == "Chart.yaml" { paths::parent(path) } else { path }
}

fn may_deploy(tree: &Tree, path: &str) -> bool {
    let has_objects = |blob: Blob| blob.documents(path).map_or(true, |all| data::objects_among(all).next().is_some());
    tree.is_folder(path) || helmfile::is_helmfile(tree, path) || tree.file(path).is_ok_and(has_objects)
}

fn is_chart(tree: &Tree, path: &str) -> bool {
    tree.is_file(&paths::child(path, "Chart.yaml"))
}

/// A folder stands for the one that Helmfile would take there.
fn helmfile_at(tree: &Tree, path: &str) -> Option<String> {
    let inside = ["helmfile.yaml", "helmfile.yaml.gotmpl", "helmfile.d"].map(|name| paths::child(path, name));
    let is_there = |path: &String| tree.is_file(path) || tree.is_folder(path);
    [path.to_owned()].into_iter().chain(inside).find(|path| is_there(path) && helmfile::is_helmfile(tree, path))
}

fn is_pattern(path: &str) -> bool {
    path.contains(['*', '?', '[', '{'])
}

/// Files and folders.
pub(super) fn matches(tree: &Tree, pattern: &str) -> Result<BTreeSet<String>> {
    if tree.may_be_file(pattern) || tree.is_folder(pattern) {
        return Ok([pattern.to_owned()].into());
    }
    let glob = GlobBuilder::new(pattern).literal_separator(true).build()?.compile_matcher();
    let near = tree.paths_starting(pattern.split(['*', '?', '[', '{']).next().unwrap_or_default());
    let all: BTreeSet<_> = near.flat_map(|path| [path].into_iter().chain(paths::ancestors(path))).collect();
    Ok(all.into_iter().filter(|path| !path.is_empty() && glob.is_match(path)).map(str::to_owned).collect())
}
