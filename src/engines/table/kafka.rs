use super::prelude::*;

pub(super) static ENGINE: Engine = Engine {
    id: "kafka",
    title: "Kafka",
    names: &["kafka"],
    layouts: &[
        Layout { images: &["apache/kafka"], volume: Some("/var/lib/kafka/data"), ..APACHE },
        Layout { images: &["apache/kafka-native"], ..APACHE },
        Layout {
            images: &["bitnami/kafka"],
            variables: &["KAFKA_CFG_LOG_DIRS", "KAFKA_LOGS_DIRS"],
            directory: "/bitnami/kafka/data",
            configuration: &["/opt/bitnami/kafka/config", "/bitnami/kafka/config"],
            ..Layout::BITNAMI
        },
    ],
    compatibility: Some(Compatibility {
        // Other publishers put the version of their operator or of Scala first.
        read: |tag| {
            let is_foreign =
                tag.contains("-kafka-") || ["2.11-", "2.12-", "2.13-"].iter().any(|scala| tag.starts_with(scala));
            if is_foreign { None } else { Version::leading(tag) }
        },
        newest: v("4"),
        down: Down::UntilFinalised,
        incompatibilities: &[
            Incompatibility {
                written_by: before("2.8"),
                opened_by: since("4"),
                transfer: MIGRATION,
                ..Incompatibility::UP
            },
            Incompatibility {
                written_by: before("4"),
                opened_by: since("4"),
                applies: |old, _| uses_zookeeper(old),
                condition: "in ZooKeeper mode",
                transfer: MIGRATION,
                ..Incompatibility::UP
            },
        ],
        up: Up::Stops(&[stop("3.3").before("4").advised()]),
        transfer: "Start a new cluster, and copy the topics with MirrorMaker.",
        ..Compatibility::DEFAULTS
    }),
    keeps_hostnames: |_| true,
    votes: is_controller,
    sources: "Kafka's page Upgrading; `docker/` and `KafkaDockerWrapper.scala` in apache/kafka; bitnami/containers.",
    ..Engine::DEFAULTS
};

const APACHE: Layout = Layout {
    variables: &["KAFKA_LOG_DIRS", "KAFKA_LOG_DIR"],
    // Settings in variables replace the image's whole file, and no server starts on them without one of these.
    derived: |process| {
        let is_configured = process.sets(&["KAFKA_PROCESS_ROLES", "KAFKA_ZOOKEEPER_CONNECT", "KAFKA_NODE_ID"]);
        (!is_configured).then(|| Value::plain("/tmp/kraft-combined-logs", process.container.field().key("image")))
    },
    directory: "/tmp/kafka-logs",
    configuration: &["/mnt/shared/config", "/etc/kafka/docker"],
    user: Some(1000),
    ..Layout::DEFAULTS
};

const MIGRATION: &str = "Kafka 4 has no ZooKeeper mode. Go to 3.9, and there finish the migration to KRaft.";

/// A configuration file may hold the mode where the variables do not.
fn uses_zookeeper(process: &Process) -> Certainty {
    if process.sets(&["KAFKA_PROCESS_ROLES", "KAFKA_CFG_PROCESS_ROLES"]) {
        return Certainty::No;
    }
    if process.sets(&["KAFKA_ZOOKEEPER_CONNECT", "KAFKA_CFG_ZOOKEEPER_CONNECT"]) {
        return Certainty::Yes;
    }
    if process.sets(&["KAFKA_KRAFT_CLUSTER_ID"]) { Certainty::No } else { Certainty::Maybe }
}

/// Bitnami's chart has the roles in a file, and marks its controllers with a label.
fn is_controller(process: &Process) -> bool {
    let roles = process.first_of(["KAFKA_PROCESS_ROLES", "KAFKA_CFG_PROCESS_ROLES"]).filter(|roles| roles.is_known());
    let component = &process.container.workload.pod_labels()["app.kubernetes.io/component"];
    roles.map_or(component == "controller-eligible", |roles| roles.text.contains("controller"))
}
