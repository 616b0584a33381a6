//! The flags that name an upgrade's manifests, for `check` and `migrate`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use statewarden::{Applier, Cluster, Deployer, Settings};
use statewarden_manifests::parse_namespace;
use statewarden_render::Patterns;

use crate::input::{self, Input};
use crate::job::Job;
use crate::live::Live;
use crate::terminal;

#[derive(clap::Args)]
pub struct Renders {
    /// Files or folders of YAML or JSON, or - for standard input [default: -]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The render that is deployed now: judge the upgrade from it (repeatable)
    #[arg(long, value_name = "PATH")]
    from: Vec<PathBuf>,
    /// The namespace of objects that name none [default: the context's where a cluster is read, or else default]
    #[arg(short, long, value_parser = parse_namespace)]
    pub namespace: Option<String>,
    /// The same for the deployed render, where a release moves to another namespace [default: as for the new one]
    #[arg(long, value_name = "NAMESPACE", requires = "from", value_parser = parse_namespace)]
    from_namespace: Option<String>,
    /// The tool that deploys the manifests [default: the settings', or as each object's tracking marks show]
    #[arg(long, value_parser = deployers())]
    deployer: Option<Deployer>,
    /// How the manifests will be applied [default: as the deployer does, or else server]
    #[arg(long, value_enum)]
    apply: Option<Apply>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Apply {
    /// Server-side apply, as in Helm 4 and Flux
    Server,
    /// A three-way merge, as in Helm 3 and plain `kubectl apply`
    Client,
}

fn deployers() -> impl TypedValueParser<Value = Deployer> {
    PossibleValuesParser::new(Deployer::ALL.iter().map(|deployer| deployer.name())).try_map(|name| name.parse())
}

/// Reads manifests into one namespace, without the files that the settings exclude.
pub struct Reader<'a> {
    namespace: &'a str,
    excluded: Patterns,
}

impl Renders {
    /// Those of the new render. `others` are further paths that the command reads.
    pub fn paths(&self, others: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let paths = if self.paths.is_empty() { vec![input::piped_stdin()?] } else { self.paths.clone() };
        input::ensure_stdin_once(paths.iter().chain(&self.from).chain(others))?;
        Ok(paths)
    }

    pub fn namespace<'a>(&'a self, live: Option<&'a Live>) -> &'a str {
        self.namespace.as_deref().or(live.map(Live::namespace)).unwrap_or("default")
    }

    pub fn job<'a>(
        &self,
        paths: &[PathBuf],
        reader: &Reader,
        live: Option<&'a Live>,
        mut settings: Settings,
    ) -> Result<Job<'a>> {
        settings.deployer = self.deployer.or(settings.deployer);
        let new = reader.read(paths);
        if new.errors.is_empty() && new.manifests.objects().is_empty() {
            new.notes().for_each(terminal::note);
            bail!("no Kubernetes objects in {}", names(paths));
        }
        Ok(Job {
            new,
            deployed: Reader::new(self.from_namespace.as_deref().unwrap_or(reader.namespace), &settings)?
                .read_deployed(&self.from)?,
            existing: Input::default(),
            second_render: Input::default(),
            live: live.map(|live| live as &dyn Cluster),
            applier: match self.apply {
                Some(Apply::Server) => Applier::Server,
                Some(Apply::Client) => Applier::Client,
                None => Applier::Auto,
            },
            takes_ownership: false,
            settings,
        })
    }

    /// The words that give another command these flags.
    pub fn words(&self, paths: &[PathBuf]) -> Vec<String> {
        let path = |path: &PathBuf| path.display().to_string();
        let apply = self.apply.and_then(|apply| apply.to_possible_value()).map(|apply| apply.get_name().to_owned());
        let flags = self.from.iter().map(|from| ("--from", Some(path(from)))).chain([
            ("-n", self.namespace.clone()),
            ("--from-namespace", self.from_namespace.clone()),
            ("--deployer", self.deployer.map(|deployer| deployer.name().to_owned())),
            ("--apply", apply),
        ]);
        paths
            .iter()
            .map(path)
            .chain(flags.filter_map(|(flag, value)| Some([flag.to_owned(), value?])).flatten())
            .collect()
    }
}

impl<'a> Reader<'a> {
    pub fn new(namespace: &'a str, settings: &Settings) -> Result<Self> {
        Ok(Self { namespace, excluded: Patterns::new(settings.exclude.iter().map(String::as_str))? })
    }

    pub fn read(&self, paths: &[PathBuf]) -> Input {
        Input::read(paths, self.namespace, &|file| self.is_excluded(file, paths))
    }

    pub fn read_deployed(&self, from: &[PathBuf]) -> Result<Input> {
        let deployed = self.read(from);
        // Judging an upgrade as a first install would pass everything that --from is there to catch.
        if !from.is_empty() && deployed.is_empty() {
            deployed.notes().for_each(terminal::note);
            bail!("no Kubernetes objects in {}: for a first install, leave out --from", names(from));
        }
        Ok(deployed)
    }

    /// A pattern holds from any folder down to the one that was named, so also for the same files in another checkout.
    fn is_excluded(&self, file: &Path, named: &[PathBuf]) -> bool {
        let starts = named.iter().filter(|folder| file.starts_with(folder)).flat_map(|folder| folder.ancestors());
        starts
            .filter_map(|start| file.strip_prefix(start).ok())
            .any(|rest| self.excluded.matches(&rest.to_string_lossy()))
    }
}

fn names(paths: &[PathBuf]) -> String {
    paths.iter().map(|path| input::name_of(path)).collect::<Vec<_>>().join(", ")
}
