//! One file of facts for each engine.

mod elasticsearch;
mod etcd;
mod forgejo;
mod gitea;
mod gitlab;
mod grafana;
mod immich;
mod influxdb;
mod jellyfin;
mod kafka;
mod mariadb;
mod meilisearch;
mod minio;
mod mongodb;
mod mysql;
mod nextcloud;
mod opensearch;
mod paperless;
mod postgresql;
mod prelude;
mod prometheus;
mod qdrant;
mod rabbitmq;
mod redis;
mod servarr;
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
    &forgejo::ENGINE,
    &meilisearch::ENGINE,
    &qdrant::ENGINE,
    &immich::ENGINE,
    &jellyfin::ENGINE,
    &paperless::ENGINE,
    &servarr::SONARR,
    &servarr::RADARR,
    &servarr::PROWLARR,
];
