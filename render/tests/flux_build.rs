//! Holds the rendering of a Flux Kustomization against the real `flux build`.

use std::{collections::BTreeMap, env, fs, path::Path, process::Command};

use serde_json::Value;
use statewarden::KubeVersion;
use statewarden_manifests::parse_documents;
use statewarden_render::{Options, Patterns, Renderer, Repository};

/// The files, each after a line with `==>` and its path.
const REPOSITORY: &str = include_str!("flux_build.txt");
const KUSTOMIZATIONS: [&str; 3] = ["generated", "edited", "variables"];

#[test]
fn each_kustomization_renders_as_flux_builds_it() {
    let tools = Path::new(env!("CARGO_MANIFEST_DIR")).join("../.tools/gitops/bin");
    assert!(tools.exists(), "{} is missing: `make test` installs it", tools.display());
    // The library takes kustomize from PATH, which only a new process can safely be given.
    let path = env::var("PATH").unwrap();
    if !path.starts_with(tools.to_str().unwrap()) {
        run(Command::new(env::current_exe().unwrap()).env("PATH", format!("{}:{path}", tools.display())));
        return;
    }

    let folder = tempfile::tempdir().unwrap();
    let git = |arguments: &str| run(Command::new("git").args(arguments.split(' ')).current_dir(&folder));
    git("init --quiet");
    git("-c user.name=test -c user.email=test@example.com commit --quiet --allow-empty --message=start");
    for (path, text) in REPOSITORY.split("==> ").filter_map(|file| file.split_once('\n')) {
        fs::create_dir_all(folder.path().join(path).parent().unwrap()).unwrap();
        fs::write(folder.path().join(path), text).unwrap();
    }
    let ours = render(folder.path());

    for name in KUSTOMIZATIONS {
        let mut flux = Command::new("flux");
        flux.args(["build", "kustomization", name, "--dry-run", "--path", name, "--kustomization-file"]);
        let built =
            run(flux.arg(format!("clusters/test/{name}.yaml")).env("KUBECONFIG", "/dev/null").current_dir(&folder));
        let theirs = by_name(parse_documents(name, &built).unwrap().into_iter().map(|document| document.value));
        assert!(!theirs.is_empty());
        assert_eq!(ours[name], theirs, "{name}");
    }
}

fn render(folder: &Path) -> BTreeMap<String, BTreeMap<String, Value>> {
    let repository = Repository::open(folder).unwrap();
    let options = Options {
        excluded: Patterns::new([]).unwrap(),
        was_excluded: Patterns::new([]).unwrap(),
        local_charts: Vec::new(),
        sources: Vec::new(),
        roots: Vec::new(),
        earlier_roots: None,
        supplied: &[],
        kube_version: KubeVersion::default(),
        cache: None,
        all: false,
        progress: &|_| {},
    };
    let revisions = repository.revisions("HEAD", None).unwrap();
    let comparison = Renderer::new(&repository, &revisions, options).unwrap().compare().unwrap();
    assert_eq!(comparison.failures.first().map(|failure| &failure.error), None);
    let upgrades = comparison.clusters[0].releases.iter().map(|release| release.upgrade());
    upgrades
        .filter_map(|upgrade| {
            Some((upgrade.unit?.name().to_owned(), by_name(upgrade.new.iter().map(|object| object.to_value()))))
        })
        .collect()
}

/// Without the labels by which Flux marks its objects, and its note of the file that each came from.
fn by_name(objects: impl Iterator<Item = Value>) -> BTreeMap<String, Value> {
    let unmarked = |mut object: Value| {
        let labels = object["metadata"]["labels"].as_object().into_iter().flatten();
        let own = labels.filter(|(key, _)| !key.starts_with("kustomize.toolkit.fluxcd.io/name"));
        object["metadata"]["labels"] = own.map(|(key, value)| (key.clone(), value.clone())).collect();
        if let Some(annotations) = object["metadata"].get_mut("annotations").and_then(Value::as_object_mut) {
            annotations.remove("config.kubernetes.io/origin");
        }
        (format!("{} {}", object["kind"], object["metadata"]["name"]), object)
    };
    objects.map(unmarked).collect()
}

fn run(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes).into_owned());
    assert!(output.status.success(), "{command:?}: {stdout}{stderr}");
    stdout
}
