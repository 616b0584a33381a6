//! Programs that write their own or their peers' hostnames into their data.

use super::Named;
use crate::model::Process;

/// Those that are not in the table of engines, by the last names of their images.
const OTHERS: [(&str, &str); 8] = [
    ("consul", "Consul"),
    ("couchdb", "CouchDB"),
    ("emqx", "EMQX"),
    ("nats", "NATS"),
    ("openbao", "OpenBao"),
    ("redpanda", "Redpanda"),
    ("vault", "Vault"),
    ("zookeeper", "ZooKeeper"),
];

/// The name of the program in a container, if it may be one of them.
pub(crate) fn hostname_keeper(process: &Process, named: Option<Named>) -> Option<&'static str> {
    match named {
        Some(Named { engine, .. }) => (engine.keeps_hostnames)(process).then_some(engine.title),
        None => OTHERS.iter().find(|(name, _)| *name == process.container.image().name()).map(|(_, title)| *title),
    }
}
