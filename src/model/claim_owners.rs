//! The kinds whose controllers make claims.

use super::{ClaimSeries, Json, Kind, Object, operators, series};

fn series_of(kind: Kind) -> Option<fn(&Json) -> Vec<ClaimSeries>> {
    Some(match kind {
        Kind::StatefulSet => series::of_stateful_set,
        Kind::Prometheus => |json| operators::prometheus(json, "prometheus", "db"),
        Kind::PrometheusAgent => |json| operators::prometheus(json, "prom-agent", "db"),
        Kind::Alertmanager => |json| operators::prometheus(json, "alertmanager", "db"),
        Kind::ThanosRuler => |json| operators::prometheus(json, "thanos-ruler", "data"),
        Kind::Kafka => operators::kafka,
        Kind::KafkaNodePool => operators::kafka_node_pool,
        Kind::PerconaXtraDb => operators::percona_xtradb,
        Kind::PerconaMongoDb => operators::percona_mongodb,
        Kind::PerconaPostgres => operators::percona_postgres,
        Kind::MariaDb => operators::mariadb,
        Kind::CloudNativePg => operators::cloudnative_pg,
        Kind::ZalandoPostgres => operators::zalando,
        Kind::CrunchyPostgres => operators::crunchy,
        Kind::Elasticsearch => operators::elasticsearch,
        Kind::RabbitMq => operators::rabbitmq,
        _ => return None,
    })
}

impl Kind {
    /// Whether it is a workload, a claim, or an operator's resource that has claims.
    pub fn runs_pods_or_holds_data(self) -> bool {
        self == Self::Claim || self.traits().pods.is_some() || self.has_series()
    }

    /// Whether a controller makes claims for objects of this kind.
    pub(crate) fn has_series(self) -> bool {
        series_of(self).is_some()
    }
}

impl Object {
    /// The claims that its controller makes for it.
    pub fn series(&self) -> Vec<ClaimSeries> {
        self.kind().and_then(series_of).map_or_else(Vec::new, |series| series(self.json()))
    }

    /// Whether this is a claim that the controller of `owner` has made for it, or would use.
    pub fn is_claim_of(&self, owner: &Object) -> bool {
        owner.series().iter().any(|series| series.holds(self))
    }
}
