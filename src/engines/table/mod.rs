//! One file of facts for each engine.

mod elasticsearch;
mod etcd;
mod gitea;
mod gitlab;
mod grafana;
mod influxdb;
mod kafka;
mod mariadb;
mod minio;
mod mongodb;
mod mysql;
mod nextcloud;
mod opensearch;
mod postgresql;
mod prelude;
mod prometheus;
mod rabbitmq;
mod redis;
mod valkey;
mod vaultwarden;

pub(super) static ENGINES: &[&super::Engine] = &[
    &postgresql::ENGINE,
    &mysql::ENGINE,
    &mariadb::ENGINE,
    &mongodb::ENGINE,
    &redis::ENGINE,
    &valkey::ENGINE,
    &rabbitmq::ENGINE,
    &elasticsearch::ENGINE,
    &opensearch::ENGINE,
    &etcd::ENGINE,
    &kafka::ENGINE,
    &nextcloud::ENGINE,
    &minio::ENGINE,
    &gitlab::ENGINE,
    &prometheus::ENGINE,
    &influxdb::ENGINE,
    &grafana::ENGINE,
    &vaultwarden::ENGINE,
    &gitea::ENGINE,
];
