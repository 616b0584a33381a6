//! Random repositories and changes. The verdict must be that of `--all`, and every changed path must be accounted for.
//!
//! `STATEWARDEN_SEEDS=100..500` draws others.

use std::{
    collections::{BTreeMap, BTreeSet},
    env, fs, thread,
};

use fastrand::Rng;
use serde_json::Value;

use crate::{Repo, Run, charts::package, samples::*, server::Server};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Tool {
    Flux,
    ArgoCd,
    ByHand,
}

/// How a database's tag gets to its StatefulSet.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    Manifests,
    Overlay,
    Link,
    /// A file of values outside the chart.
    OwnChart,
    /// Under Flux, with its values in a ConfigMap that another unit makes.
    RemoteChart,
    /// From a ConfigMap under Flux, and from an ApplicationSet's file under Argo CD.
    Variable,
    /// Its HelmRelease or Application is made by a chart.
    UnitInChart,
    Unrenderable,
    Undeployed,
}

const FORMS: [Form; 9] = {
    use Form::*;
    [Manifests, Overlay, Link, OwnChart, RemoteChart, Variable, UnitInChart, Unrenderable, Undeployed]
};

#[derive(Clone, Debug)]
struct App {
    name: String,
    folder: String,
    form: Form,
    tag: &'static str,
    /// Of a claim that another unit holds, in the database's namespace.
    size: Option<&'static str>,
    has_namespace: bool,
}

#[derive(Clone, Debug)]
struct Fleet {
    tool: Tool,
    apps: Vec<App>,
    can_expand: bool,
    notes: u32,
}

impl Fleet {
    fn random(rng: &mut Rng) -> Self {
        let tool = rng.choice([Tool::Flux, Tool::Flux, Tool::ArgoCd, Tool::ArgoCd, Tool::ByHand]).unwrap();
        // A few forms at a time, as one chart in the repository is enough to have every HelmRelease found.
        let forms = [(); 2].map(|()| FORMS[rng.usize(..if tool == Tool::ByHand { 4 } else { FORMS.len() })]);
        let app = |number| App {
            name: format!("app{number}"),
            folder: format!("{}/app{number}", rng.choice(["teams", ".hidden", "teams/deep"]).unwrap()),
            form: rng.choice(forms).unwrap(),
            tag: "16.4",
            size: rng.bool().then_some("5Gi"),
            has_namespace: true,
        };
        Self { tool, apps: (0..4).map(app).collect(), can_expand: rng.bool(), notes: 0 }
    }

    /// Returns whether the change must fail, if that is certain.
    fn change(&mut self, rng: &mut Rng, position: usize) -> Option<bool> {
        let app = &mut self.apps[position];
        let is_rendered = app.form != Form::Unrenderable;
        match rng.u8(..9) {
            0..=2 => app.tag = "17.2",
            3 => {
                app.tag = "16.6";
                return Some(!is_rendered);
            }
            4 if app.size.is_some() => app.size = None,
            5 if app.size.is_some() => {
                app.size = Some("9Gi");
                return Some(!self.can_expand);
            }
            6 => {
                app.folder = format!("moved/{}", app.name);
                return is_rendered.then_some(false);
            }
            7 => {
                app.has_namespace = false;
                return None;
            }
            _ => {
                self.notes += 1;
                return Some(false);
            }
        }
        Some(true)
    }

    /// A text that starts with an arrow is a link.
    fn files(&self, url: &str) -> BTreeMap<String, String> {
        let mut all = files([("README.md", &self.notes.to_string()), ("ci.yaml", &format!("run: {}", self.notes))]);
        let class = format!(
            "{{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {{name: disk}}, provisioner: a, allowVolumeExpansion: {}}}",
            self.can_expand
        );
        all.extend(self.unit("classes", "classes", "classes", ""));
        all.extend(self.unit("storage", "storage", "storage", ""));
        all.extend(files([("classes/disk.yaml", &class), ("storage/nothing.yaml", NOTHING)]));
        match self.tool {
            Tool::Flux => all.extend([bootstrap("prod"), self.unit("config", "config", "config", "")].concat()),
            Tool::ArgoCd => all.push(("root.yaml".to_owned(), application("root", "clusters/prod"))),
            Tool::ByHand => {}
        }
        all.push(("config/nothing.yaml".to_owned(), NOTHING.replace("nothing", "config")));
        for app in &self.apps {
            let name = &app.name;
            let claim = |size| {
                CLAIM.replace("uploads", &format!("files\n  namespace: {name}")).replace("5Gi", size)
                    + "  storageClassName: disk\n"
            };
            all.extend(app.size.map(|size| (format!("storage/{name}.yaml"), claim(size))));
            let namespace = format!("{{apiVersion: v1, kind: Namespace, metadata: {{name: {name}}}}}");
            all.extend(app.has_namespace.then(|| (format!("storage/{name}-namespace.yaml"), namespace)));
            all.extend(self.app(app, url));
        }
        all.into_iter().collect()
    }

    fn unit(&self, name: &str, folder: &str, namespace: &str, more: &str) -> Files {
        let text = match self.tool {
            Tool::Flux => kustomization(name, folder),
            Tool::ArgoCd => application(name, folder).replace("namespace: shop", &format!("namespace: {namespace}")),
            Tool::ByHand => return Vec::new(),
        };
        vec![(format!("clusters/prod/{name}.yaml"), text + more)]
    }

    fn app(&self, App { name, folder, form, tag, .. }: &App, url: &str) -> Files {
        let database = |tag: &str| {
            DATABASE.replace("16.4", tag).replace("  name: db\nspec", &format!("  name: db\n  namespace: {name}\nspec"))
        };
        let file = |path: &str, text: &str| vec![(path.replace('@', folder).replace('%', name), text.to_owned())];
        let unit = |more: &str| self.unit(name, folder, name, more);
        let own_chart = || chart(&format!("charts/{name}"), "1.0.0", "15.1");
        let release = |name: &str, chart: &str, spec: &str| {
            format!(
                "{{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {{name: {name}, namespace: {name}}}, \
                spec: {{ chart: {{spec: {{ {chart} }} }}, {spec} }} }}"
            )
        };
        let from_git = |path: &str| {
            format!("chart: {path}, sourceRef: {{kind: GitRepository, name: flux-system, namespace: flux-system}}")
        };
        let config_map = |namespace: &str, data: &str| {
            file(
                "config/%.yaml",
                &format!(
                    "{{apiVersion: v1, kind: ConfigMap, metadata: {{name: for-{name}, namespace: {namespace}}}, data: {data}}}"
                ),
            )
        };
        let values = format!("{{tag: '{tag}', password: a, persistence: true, annotations: {{}}}}");
        let parts = match (form, self.tool) {
            (Form::Manifests, _) => vec![unit(""), file("@/db.yaml", &database(tag))],
            (Form::Undeployed, _) => vec![file("@/db.yaml", &database(tag))],
            (Form::Overlay, _) => {
                let top = format!("resources: [{}bases/{name}]", "../".repeat(folder.split('/').count()));
                let base = [
                    file("bases/%/kustomization.yaml", "resources: [db.yaml]"),
                    file("bases/%/db.yaml", &database(tag)),
                ];
                vec![unit(""), file("@/kustomization.yaml", &top), base.concat()]
            }
            (Form::Link, _) => {
                let target = format!("->{}versions/{name}-{tag}.txt", "../".repeat(folder.split('/').count()));
                let versions =
                    ["16.4", "16.6", "17.2"].map(|tag| file(&format!("versions/%-{tag}.txt"), &database(tag)));
                vec![unit(""), file("@/db.yaml", &target), versions.concat()]
            }
            (Form::OwnChart, Tool::Flux) => {
                let chart = format!("{}, valuesFiles: [values/{name}.yaml]", from_git(&format!("charts/{name}")));
                vec![
                    unit(""),
                    own_chart(),
                    file("@/db.yaml", &release(name, &chart, "interval: 1h")),
                    file("values/%.yaml", &values),
                ]
            }
            (Form::OwnChart, Tool::ArgoCd) => {
                let helm = format!("    helm: {{valueFiles: [/{folder}/values.yaml]}}\n");
                vec![
                    self.unit(name, &format!("charts/{name}"), name, &helm),
                    own_chart(),
                    file("@/values.yaml", &values),
                ]
            }
            (Form::OwnChart, Tool::ByHand) => vec![own_chart(), file("charts/%/values-prod.yaml", &values)],
            (Form::RemoteChart, Tool::Flux) => {
                let source = format!(
                    "{{apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, metadata: {{name: charts, namespace: {name}}}, spec: {{url: '{url}'}}}}"
                );
                let chart = "chart: db, version: 1.0.0, sourceRef: {kind: HelmRepository, name: charts}";
                let release = release(name, chart, &format!("valuesFrom: [{{kind: ConfigMap, name: for-{name}}}]"));
                let values = config_map(name, &format!("{{values.yaml: \"{values}\"}}"));
                vec![unit(""), file("@/db.yaml", &release), file("classes/%.yaml", &source), values]
            }
            (Form::RemoteChart, _) => {
                let more = format!("    chart: db\n    targetRevision: 1.0.0\n    helm: {{valuesObject: {values}}}\n");
                vec![
                    unit(&more)
                        .into_iter()
                        .map(|(path, text)| (path, text.replace("https://example.com/acme/fleet.git", url)))
                        .collect(),
                ]
            }
            (Form::Variable, Tool::Flux) => {
                let post_build = format!("  postBuild: {{substituteFrom: [{{kind: ConfigMap, name: for-{name}}}]}}\n");
                let database = database("${TAG}").replace(&format!("namespace: {name}"), "namespace: ${TEAM}");
                vec![
                    unit(&post_build),
                    file("@/db.yaml", &database),
                    config_map("flux-system", &format!("{{TAG: '{tag}', TEAM: {name}}}")),
                ]
            }
            (Form::Variable, _) => {
                let git = "repoURL: 'https://example.com/acme/fleet.git'";
                let set = format!(
                    "{{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {{name: {name}, namespace: argocd}}, spec: {{\
                    generators: [{{git: {{{git}, files: [{{path: {folder}/values.yaml}}]}}}}], template: {{metadata: {{name: {name}}}, spec: {{\
                    destination: {{name: in-cluster, namespace: {name}}}, \
                    source: {{{git}, path: charts/{name}, helm: {{valuesObject: {{tag: '{{{{tag}}}}'}}}}}} }}}}}}}}"
                );
                vec![file("clusters/prod/%.yaml", &set), own_chart(), file("@/values.yaml", &values)]
            }
            (Form::UnitInChart, tool) => {
                let (maker, own) = (format!("charts/{name}-maker"), format!("charts/{name}"));
                let (outer, inner) = match tool {
                    Tool::Flux => (
                        [
                            unit(""),
                            file(
                                "@/db.yaml",
                                &release("maker", &from_git(&maker), &format!("targetNamespace: {name}"))
                                    .replace("name: maker", &format!("name: maker-{name}")),
                            ),
                        ]
                        .concat(),
                        release(
                            name,
                            &format!("{}, valuesFiles: [values/{name}.yaml]", from_git(&own)),
                            "interval: 1h",
                        ),
                    ),
                    _ => (
                        self.unit(&format!("{name}-maker"), &maker, name, ""),
                        self.unit(name, &own, name, &format!("    helm: {{valueFiles: [/values/{name}.yaml]}}\n"))
                            .remove(0)
                            .1,
                    ),
                };
                let description = file("charts/%-maker/Chart.yaml", "{apiVersion: v2, name: maker, version: 1.0.0}");
                vec![
                    outer,
                    description,
                    file("charts/%-maker/templates/db.yaml", &inner),
                    own_chart(),
                    file("values/%.yaml", &values),
                ]
            }
            (Form::Unrenderable, Tool::Flux) => {
                vec![self.unit(name, &format!("{folder}/${{STAGE}}"), name, ""), file("@/prod/db.yaml", &database(tag))]
            }
            (Form::Unrenderable, _) => vec![unit("    plugin: {}\n"), file("@/db.yaml", &database(tag))],
        };
        parts.concat()
    }
}

/// Returns the paths that differ.
fn replace(repo: &Repo, old: &BTreeMap<String, String>, new: &BTreeMap<String, String>) -> BTreeSet<String> {
    let changed: BTreeSet<_> =
        old.keys().chain(new.keys()).filter(|path| old.get(*path) != new.get(*path)).cloned().collect();
    for path in &changed {
        let _ = fs::remove_file(repo.path(path));
        match new.get(path).map(|text| (text, text.strip_prefix("->"))) {
            Some((_, Some(target))) => repo.link(path, target),
            Some((text, None)) => repo.put(path, text),
            None => repo,
        };
    }
    changed
}

fn verdict(run: &Run) -> (i32, Vec<Value>, Value, Value) {
    let json = run.json();
    let findings = json["findings"].as_array().unwrap().iter().filter(|finding| finding["severity"] != "note");
    (run.status, findings.cloned().collect(), json["errors"].clone(), json["paths"].clone())
}

fn play(seed: u64, url: &str) -> i32 {
    let mut rng = Rng::with_seed(seed);
    let base = Fleet::random(&mut rng);
    let mut head = base.clone();
    let outcomes: Vec<_> = (0..rng.usize(1..3)).map(|position| head.change(&mut rng, position)).collect();
    let story = format!("seed {seed}: {base:#?} becomes {head:#?}");

    let repo = Repo::with([("LICENSE", "")]);
    replace(&repo, &BTreeMap::new(), &base.files(url));
    let changed = replace(repo.commit(), &base.files(url), &head.files(url));
    let (run, all) = (repo.check(), repo.run("--base main --format json --all"));
    assert_eq!(verdict(&run), verdict(&all), "{story}");

    let json = run.json();
    let accounts = json["paths"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| (it["path"].as_str().unwrap(), it["account"].as_str().unwrap()));
    assert_eq!(accounts.clone().map(|(path, _)| path.to_owned()).collect::<BTreeSet<_>>(), changed, "{story}");
    for (path, account) in accounts {
        let expected: &[_] = match path {
            "README.md" => &["counted"],
            "ci.yaml" => &["noted"],
            _ if run.status == 2 => &["judged", "judged-alone", "not-examined"],
            _ => &["judged", "judged-alone"],
        };
        assert!(expected.contains(&account), "{path} is {account} in {story}");
    }
    assert!(!outcomes.contains(&Some(true)) || run.status != 0, "it passes {story}: {}", run.stdout);
    assert!(
        outcomes.iter().any(|must_fail| *must_fail != Some(false)) || run.status == 0,
        "it fails {story}: {}",
        run.stdout
    );
    run.status
}

#[test]
fn the_verdict_is_that_of_rendering_everything_and_no_path_goes_unaccounted() {
    let charts = Repo::with([("README.md", "")]);
    let url = Server::start(package(&charts), false).url;
    let seeds = env::var("STATEWARDEN_SEEDS").unwrap_or("0..100".to_owned());
    let (first, end): (u64, u64) =
        seeds.split_once("..").map(|(first, end)| (first.parse().unwrap(), end.parse().unwrap())).unwrap();
    let statuses: BTreeSet<_> = thread::scope(|scope| {
        let url = &url;
        let halves = [0, 1].map(|half: u64| {
            scope.spawn(move || (first + half..end).step_by(2).map(|seed| play(seed, url)).collect::<Vec<_>>())
        });
        halves.into_iter().flat_map(|half| half.join().unwrap()).collect()
    });
    assert_eq!(statuses, [0, 1, 2].into());
}
