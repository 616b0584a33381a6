//! One file of facts for each operator.

pub(crate) mod altinity;
pub(crate) mod cloudnative_pg;
pub(crate) mod crunchy;
pub(crate) mod eck;
pub(crate) mod mariadb;
pub(crate) mod mongodb;
pub(crate) mod opensearch;
mod percona;
pub(crate) mod percona_mongodb;
pub(crate) mod percona_postgres;
pub(crate) mod percona_xtradb;
mod prelude;
pub(crate) mod prometheus;
pub(crate) mod rabbitmq;
pub(crate) mod strimzi;
pub(crate) mod victoria_metrics;
pub(crate) mod zalando;
