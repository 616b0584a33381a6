//! Programs whose pods know each other: by hostnames that they write into their data, or by voting.

use super::KnownImage;
use crate::{Kind, model::Process};

/// One that is not in the table of engines.
struct Other {
    /// The last name of its images.
    name: &'static str,
    title: &'static str,
    votes: fn(&Process) -> bool,
}

const fn other(name: &'static str, title: &'static str, votes: fn(&Process) -> bool) -> Other {
    Other { name, title, votes }
}

const OTHERS: [Other; 9] = [
    other("consul", "Consul", is_main_server),
    other("couchdb", "CouchDB", |_| false),
    other("cp-zookeeper", "ZooKeeper", |_| true),
    other("emqx", "EMQX", |_| false),
    other("nats", "NATS", |_| false),
    other("openbao", "OpenBao", is_main_server),
    other("redpanda", "Redpanda", |_| false),
    other("vault", "Vault", is_main_server),
    other("zookeeper", "ZooKeeper", |_| true),
];

/// The name of the program in a container, if its data may hold hostnames.
pub(crate) fn hostname_keeper(process: &Process, named: Option<KnownImage>) -> Option<&'static str> {
    match named {
        Some(KnownImage { engine, .. }) => (engine.keeps_hostnames)(process).then_some(engine.title),
        None => other_in(process).map(|other| other.title),
    }
}

/// The name of the program in a container, if it works only while a majority of its pods do.
pub(crate) fn voter(process: &Process, named: Option<KnownImage>) -> Option<&'static str> {
    match named {
        Some(KnownImage { engine, .. }) => (engine.votes)(process).then_some(engine.title),
        None => other_in(process).filter(|other| (other.votes)(process)).map(|other| other.title),
    }
}

fn other_in(process: &Process) -> Option<&'static Other> {
    OTHERS.iter().find(|other| other.name == process.container.image().name())
}

/// The same images run as agents beside applications, and Vault as a Deployment over storage of another kind.
fn is_main_server(process: &Process) -> bool {
    let container = process.container;
    let is_first = container.workload.main_containers().next().is_some_and(|first| first.name() == container.name());
    process.object().is(Kind::StatefulSet) && is_first
}
