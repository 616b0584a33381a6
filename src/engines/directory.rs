//! Works out where a container's engine keeps its data.

use super::Layout;
use crate::model::Version;
use crate::{
    Field,
    model::{
        Process,
        process::{Mounted, Place, Value, Visibility, is_within},
    },
    prose,
};

/// What a message says in place of a path that comes from a Secret.
const HIDDEN: &str = "the directory that a Secret names";

pub(crate) struct Directory<'a> {
    path: Value,
    pub place: Place<'a>,
    /// False if a command, a configuration file or a value that cannot be seen may put it elsewhere.
    pub is_certain: bool,
    /// Whether it is the image's default.
    pub is_default: bool,
    /// The image's own `VOLUME`, if the directory is in it.
    pub volume: Option<&'static str>,
    /// Where the image also looks for an older version's data, which it then moves here.
    adopted: Option<Place<'a>>,
}

impl<'a> Directory<'a> {
    /// `is_plain` says that the layout is known to be the image's, and that no script stands before the server.
    pub(super) fn find(
        process: &'a Process<'a>,
        layout: &Layout,
        version: Option<Version>,
        is_plain: bool,
    ) -> Option<Self> {
        let major = version.map_or_else(|| "MAJOR".to_owned(), |version| version.major().to_string());
        let default =
            |path: &str| Value::plain(path.replace("{major}", &major), process.container.field().key("image"));
        let at = |mut path: Value, is_certain: bool, is_default| {
            // The first of several stands for them all, but proves nothing.
            let first = first_of_several(&path.text);
            let is_certain = is_certain && first == path.text;
            path.text = from_working_directory(first, process, layout);
            let place = process.locate(&path.text);
            let volume = layout.volume.filter(|volume| is_within(&path.text, volume));
            // A shell may yet put something in for a `$`.
            let is_certain = is_certain && path.is_known() && !path.text.contains('$');
            let adopted = layout.adopts.filter(|_| path.text == default(layout.directory).text);
            let adopted = adopted.map(|path| process.locate(path));
            path.text.starts_with('/').then_some(Self { path, place, is_certain, is_default, volume, adopted })
        };
        if let Some(path) = layout.flags.iter().find_map(|flag| process.flag(flag)) {
            return at(path, is_plain, false);
        }
        let is_certain = is_plain && !may_be_configured(process, layout);
        let is_certain = match process.first_of(layout.variables.iter().copied()) {
            Some(path) if path.visibility != Visibility::Perhaps => return at(path, is_certain, false),
            perhaps => is_certain && perhaps.is_none(),
        };
        let usual = match (layout.derived)(process) {
            Some(path) => at(path, is_certain, false),
            None => at(default(layout.directory), is_certain, true),
        };
        if is_certain || usual.as_ref().is_some_and(|usual| usual.claim().is_some()) {
            return usual;
        }
        let mut configured = layout.configured.iter().filter_map(|path| at(default(path), false, false));
        configured.find(|found| found.claim().is_some()).or(usual)
    }

    pub fn claim(&self) -> Option<&'a str> {
        self.place.claim()
    }

    /// That `VOLUME`, if it lies between the directory and its claim. containerd mounts scratch space there.
    pub fn hidden_by(&self) -> Option<&'static str> {
        let (mount, _) = self.place.mount.filter(|(_, mounted)| mounted.claim().is_some())?;
        self.volume.filter(|volume| !is_within(mount, volume))
    }

    /// Whether its place in its volume is known to the letter, and is no secret.
    pub fn is_spelt_out(&self) -> bool {
        self.path.visibility == Visibility::Plain && !self.place.inner.contains(['$', '<'])
    }

    /// Its path in the container, for a message.
    pub fn shown(&self) -> &str {
        if self.path.source.is_some() && self.path.visibility != Visibility::Plain { HIDDEN } else { &self.path.text }
    }

    /// Its place in its claim, for a message.
    pub fn shown_in_claim(&self) -> String {
        if self.shown() == HIDDEN { HIDDEN.to_owned() } else { prose::folder(&self.place.inner) }
    }

    /// What decides its path in the container.
    pub fn field(&self) -> &Field {
        &self.path.field
    }

    pub fn has_path_of(&self, other: &Self) -> bool {
        self.path.text.trim_end_matches('/') == other.path.text.trim_end_matches('/')
    }

    /// Whether the image will find the data that is in `other`.
    pub fn reaches(&self, other: &Self) -> bool {
        let is_there = |place: &Place| place.claim() == other.claim() && place.inner == other.place.inner;
        is_there(&self.place) || self.adopted.as_ref().is_some_and(is_there)
    }

    /// Whether a path in the container is this directory, or below it.
    pub fn holds(&self, path: &str) -> bool {
        is_within(path, self.path.text.trim_end_matches('/'))
    }
}

/// Whether it is given a configuration file or a variable of a kind that can move the directory.
fn may_be_configured(process: &Process, layout: &Layout) -> bool {
    let names_file = |word: &str| [".conf", ".cnf", "--config", "--defaults-"].iter().any(|sign| word.contains(sign));
    let provides = |(path, mounted): (&str, &Mounted)| {
        layout.configuration.iter().any(|files| is_within(path, files) || (is_within(files, path) && !mounted.lasts()))
    };
    let has_file = process.container.words().any(names_file) || process.mounts().any(provides);
    (has_file && !layout.configuration.is_empty()) || process.first_of(layout.overrides.iter().copied()).is_some()
}

/// Kafka and Elasticsearch take a list with commas. MinIO takes one with spaces, and ranges such as `/data{1...4}`.
fn first_of_several(paths: &str) -> String {
    let first = paths.split(',').next().and_then(|first| first.split(" /").next()).unwrap_or_default();
    let range = first.split_once('{').and_then(|(before, rest)| {
        let (start, rest) = rest.split_once("...")?;
        Some([before, start, rest.split_once('}')?.1].concat())
    });
    range.unwrap_or_else(|| first.to_owned())
}

/// An address, and what cannot be seen, are left as they are.
fn from_working_directory(path: String, process: &Process, layout: &Layout) -> String {
    if layout.working_directory.is_empty() || path.is_empty() || path.starts_with(['/', '<', '$']) || path.contains(':')
    {
        return path;
    }
    let folder = process.container.at("workingDir").text().unwrap_or(layout.working_directory);
    format!("{}/{}", folder.trim_end_matches('/'), path.trim_start_matches("./"))
}

/// `name` in the folder that a variable names, or else in `default`.
pub(super) fn below(process: &Process, variable: &str, default: &str, name: Value) -> Value {
    match process.first_of([variable]) {
        Some(base) if base.visibility != Visibility::Perhaps => Value {
            text: format!("{}/{}", base.text.trim_end_matches('/'), name.text),
            visibility: base.visibility.max(name.visibility),
            source: base.source.or(name.source),
            field: base.field,
        },
        perhaps => {
            let visibility = perhaps.map_or(name.visibility, |_| Visibility::Perhaps);
            Value { text: format!("{default}/{}", name.text), visibility, ..name }
        }
    }
}
