use std::fmt;

use super::{
    Directory, Engine, FirstStart, KnownImage, Layout, Server,
    compatibility::{Caution, ListedImage},
};
use crate::model::{
    Process, Version,
    process::{Value, Visibility},
};

/// A container whose image holds an engine.
pub(crate) struct Instance<'a> {
    pub process: &'a Process<'a>,
    pub engine: &'static Engine,
    /// Whether the layout is that of its image, and not a guess among the engine's.
    pub is_listed: bool,
    /// The listed image that it is.
    image: Option<&'static str>,
    pub layout: &'static Layout,
    pub version: Option<Version>,
    /// Whether it bypasses the image's way of starting the server, to run that or anything else.
    pub has_own_command: bool,
    /// None if it cannot be worked out.
    pub directory: Option<Directory<'a>>,
}

impl<'a> Instance<'a> {
    pub fn new(process: &'a Process<'a>, KnownImage { engine, image }: KnownImage) -> Option<Self> {
        let (container, tag) = (process.container, process.container.image().tag);
        let version = engine.compatibility.as_ref().and_then(|compatibility| compatibility.version_in(tag));
        let runs_server = |first: &str| {
            let program = first.rsplit('/').next().unwrap_or_default();
            engine.programs.contains(&program) || program == "docker-entrypoint.sh"
        };
        let starts_server = |first: &str| first.starts_with('-') || first.ends_with(".conf") || runs_server(first);
        let has_own_command =
            !container.at("command").is_empty() || !container.words().next().is_none_or(starts_server);

        let fits = |layout: &&Layout| layout.fits(image, tag, version);
        let first = engine.layouts.iter().find(fits)?;
        let is_sure = image.is_some() && (version.is_some() || !first.has_versions());
        let is_plain = is_sure && (!has_own_command || container.words().next().is_some_and(runs_server));
        let directory_in = |layout| Directory::find(process, layout, version, is_plain);
        // Of the layouts that it may have, the one that makes use of its claim is the likeliest.
        let uses_claim = |layout: &&'static Layout| directory_in(layout).is_some_and(|found| found.claim().is_some());
        let layout = if is_sure { first } else { engine.layouts.iter().filter(fits).find(uses_claim).unwrap_or(first) };
        let directory = directory_in(layout);
        Some(Self { process, engine, is_listed: image.is_some(), image, layout, version, has_own_command, directory })
    }

    /// The claim that its data directory is on.
    pub fn data_claim(&self) -> Option<&'a str> {
        self.directory.as_ref()?.claim()
    }

    /// That claim or, where a server's directory is in doubt, the only one that it has.
    pub fn likely_claim(&self) -> Option<&'a str> {
        if self.has_own_command || self.directory.as_ref().is_some_and(|found| found.is_certain) {
            return self.data_claim();
        }
        self.data_claim().or_else(|| {
            let mut claims = self.process.claim_mounts().map(|(_, claim)| claim);
            claims.next().filter(|first| claims.all(|claim| claim == *first))
        })
    }

    pub fn server(&self) -> Server<'a> {
        let Self { engine, version, process, .. } = *self;
        let image = Some(process.container.image());
        Server { engine, version, image, upgrades_itself: self.layout.upgrades_itself, process: Some(process) }
    }

    pub fn caution_after(&self, old: &Self) -> Option<Caution> {
        if old.engine.id != self.engine.id {
            return None;
        }
        (self.engine.compatibility.as_ref()?.caution)(old.listed_image()?, self.listed_image()?)
    }

    fn listed_image(&self) -> Option<ListedImage<'a>> {
        Some(ListedImage { name: self.image?, layout: self.layout, tag: self.process.container.image().tag })
    }

    /// The user that it starts as, where that is known.
    fn first_user(&self) -> Option<i64> {
        match self.process.container.user() {
            Some((user, _)) => Some(user),
            None if !self.is_listed => None,
            None if self.layout.drops_root() => Some(0),
            None => self.layout.user,
        }
    }

    /// The user that its server runs as, where that is known.
    pub fn user(&self) -> Option<i64> {
        match self.first_user()? {
            0 if !self.is_listed || (self.layout.drops_root() && self.has_own_command) => None,
            0 if self.layout.drops_root() => match self.process.first_of(self.layout.user_variable) {
                Some(named) => named.user(),
                None if self.process.container.image().tag.contains("alpine") => {
                    self.layout.alpine_user.or(self.layout.user)
                }
                None => self.layout.user,
            },
            user => Some(user),
        }
    }

    /// Whether it gives the data to its user when it starts.
    pub fn takes_ownership(&self) -> bool {
        self.layout.takes_ownership && self.first_user() == Some(0) && self.process.container.may_change_owners()
    }

    /// What it is given for a value, and under which name.
    pub fn given(&self, value: &FirstStart) -> Option<(&'static str, Value)> {
        let process = self.process;
        let given = value.variables.split(' ').filter_map(|name| {
            let path = process.first_of([format!("{name}_FILE").as_str(), &format!("{name}__FILE")]);
            let from_file = path.filter(|path| path.visibility != Visibility::Perhaps).map(|path| process.file(&path));
            Some((name, from_file.or_else(|| process.first_of([name]))?))
        });
        given.min_by_key(|(_, value)| value.visibility == Visibility::Perhaps)
    }
}

impl fmt::Display for Instance<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.server().fmt(f)
    }
}
