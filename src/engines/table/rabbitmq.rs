use super::prelude::*;

pub(super) static ENGINE: Engine = Engine {
    id: "rabbitmq",
    title: "RabbitMQ",
    names: &["rabbitmq"],
    programs: &["rabbitmq-server"],
    layouts: &[
        Layout {
            images: &["library/rabbitmq"],
            variables: &["RABBITMQ_MNESIA_DIR"],
            derived: |process| {
                let node = node_name(process, "RABBITMQ_NODENAME", &host_name(process));
                Some(below(process, "RABBITMQ_MNESIA_BASE", "/var/lib/rabbitmq/mnesia", node))
            },
            directory: "/var/lib/rabbitmq/mnesia/NODENAME",
            configuration: &["/etc/rabbitmq/rabbitmq-env.conf"],
            volume: Some("/var/lib/rabbitmq"),
            alpine_user: Some(100),
            // It refuses a cookie that its group can read, and keeps that beside the data.
            needs_ownership: true,
            ..Layout::OFFICIAL
        },
        Layout {
            images: &["bitnami/rabbitmq"],
            variables: &["RABBITMQ_MNESIA_DIR"],
            // Its script overwrites RABBITMQ_MNESIA_BASE.
            derived: |process| {
                let node = node_name(process, "RABBITMQ_NODE_NAME", "localhost");
                Some(Value { text: format!("/bitnami/rabbitmq/mnesia/{}", node.text), ..node })
            },
            directory: "/bitnami/rabbitmq/mnesia/NODENAME",
            configuration: &["/bitnami/rabbitmq/conf", "/opt/bitnami/rabbitmq/conf", "/opt/bitnami/rabbitmq/etc"],
            configured: &["/opt/bitnami/rabbitmq/.rabbitmq/mnesia", "/opt/bitnami/rabbitmq/var/lib/rabbitmq/mnesia"],
            ..Layout::BITNAMI
        },
    ],
    compatibility: Some(Compatibility {
        oldest: v("3"),
        newest: v("4.3"),
        up: Up::Stops(&[
            stop("3.8").advised(),
            stop("3.9").advised(),
            stop("3.10").advised(),
            stop("3.11"),
            // 3.13 requires no feature flag that 3.12 does not.
            stop("3.12").advised(),
            stop("3.13"),
            stop("4.2"),
        ]),
        too_old: "required feature flag not enabled",
        preparation: "Before each upgrade, run the series' last patch release and rabbitmqctl enable_feature_flag all. A 3.13 \
             that uses Khepri cannot be upgraded.",
        transfer: "Start a new cluster, import the definitions, and move the messages with a shovel.",
        ..Compatibility::DEFAULTS
    }),
    first_start: &[
        FirstStart {
            is_reapplied: |process| {
                ["RABBITMQ_UPDATE_PASSWORD", "RABBITMQ_SECURE_PASSWORD"]
                    .iter()
                    .all(|name| process.holds(name, &["yes", "true"]))
            },
            ..FirstStart::new("password", "RABBITMQ_DEFAULT_PASS RABBITMQ_PASSWORD")
        },
        FirstStart::new("user", "RABBITMQ_DEFAULT_USER RABBITMQ_USERNAME"),
        FirstStart::new("virtual host", "RABBITMQ_DEFAULT_VHOST").or("/"),
    ],
    keeps_hostnames: |_| true,
    votes: |_| true,
    sources: "RabbitMQ's pages Upgrading and Access Control; the entrypoints in docker-library/rabbitmq and \
        bitnami/containers; bitnami/charts.",
    ..Engine::DEFAULTS
};

/// Each node has a folder of its own name.
fn node_name(process: &Process, variable: &str, host: &str) -> Value {
    let default = |visibility| Value { visibility, ..Value::plain("rabbit", process.container.field().key("image")) };
    let name = match process.first_of([variable]) {
        Some(name) if name.visibility == Visibility::Perhaps => default(Visibility::Perhaps),
        name => name.unwrap_or_else(|| default(Visibility::Plain)),
    };
    if name.text.contains('@') || name.visibility == Visibility::Unseen {
        return name;
    }
    // A long name ends in the cluster's domain.
    let visibility = if process.sets(&["RABBITMQ_USE_LONGNAME"]) { Visibility::Perhaps } else { name.visibility };
    Value { text: format!("{}@{host}", name.text), visibility, ..name }
}

fn host_name(process: &Process) -> String {
    let pod = process.container.workload.pod_spec();
    match pod["hostname"].text() {
        _ if pod["hostNetwork"].is_true() => "<node>".to_owned(),
        Some(name) if !process.object().is(crate::Kind::StatefulSet) => name.to_owned(),
        _ => process.pod_name(),
    }
}
