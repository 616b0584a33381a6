//! How to run each engine on loopback, and how to write and read the mark `kept`.

use std::{
    fmt,
    io::{Read, Write},
    net::{Ipv4Addr, TcpStream},
};

use anyhow::{Context, Result};
use serde_json::json;

use crate::{bson, volume::Session};

pub struct Program {
    pub image: &'static str,
    pub package: &'static str,
    pub create: &'static str,
    /// What must run beside the server.
    pub helper: Option<&'static str>,
    pub serve: &'static str,
    /// A part of its log, in lower case.
    pub ready: &'static str,
    pub write: fn(&Session) -> Result<String>,
    pub read: fn(&Session) -> Result<String>,
    /// Gets the data ready for the next step, given the version that runs.
    pub prepare: fn(&Session, &str) -> Result<String>,
}

pub struct EngineRelease<'a> {
    pub program: &'static Program,
    pub version: &'a str,
    pub is_prepared: bool,
}

impl<'a> EngineRelease<'a> {
    pub fn parse(word: &'a str) -> Result<Self> {
        let (name, version) =
            word.trim_end_matches('+').split_once(':').with_context(|| format!("{word} has no version"))?;
        let programs = [&POSTGRESQL, &REDIS, &VALKEY, &MYSQL, &MONGODB, &RABBITMQ, &ETCD];
        let program = programs.into_iter().find(|program| program.image.ends_with(name)).context("unknown program")?;
        Ok(Self { program, version, is_prepared: word.ends_with('+') })
    }
}

impl fmt::Display for EngineRelease<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.program.package, self.version)
    }
}

const POSTGRESQL: Program = Program {
    image: "postgres",
    package: "postgresql",
    create: r#"initdb --pgdata "$DATA" --username postgres --auth trust --no-sync"#,
    helper: None,
    serve: r#"exec postgres -D "$DATA" -h 127.0.0.1 -p "$PORT" -k '' -F"#,
    ready: "ready to accept connections",
    write: |session| psql(session, "create table mark as select 'kept' as word"),
    read: |session| psql(session, "select word from mark"),
    prepare: |_, _| anyhow::bail!("this engine has no preparation"),
};

fn psql(session: &Session, sql: &str) -> Result<String> {
    session.shell(&format!(r#"psql --host 127.0.0.1 --port "$PORT" --username postgres --command "{sql}""#))
}

const REDIS: Program = Program {
    image: "redis",
    package: "redis-server",
    create: r#"mkdir "$DATA""#,
    serve: r#"exec redis-server --dir "$DATA" --bind 127.0.0.1 --port "$PORT""#,
    write: |session| redis(session, "SET mark kept"),
    read: |session| redis(session, "GET mark"),
    ..POSTGRESQL
};

const VALKEY: Program = Program {
    image: "valkey/valkey",
    package: "valkey-server",
    serve: r#"exec valkey-server --dir "$DATA" --bind 127.0.0.1 --port "$PORT""#,
    ..REDIS
};

fn redis(session: &Session, command: &str) -> Result<String> {
    let (mut server, mut reply) = (TcpStream::connect((Ipv4Addr::LOCALHOST, session.ports[0]))?, String::new());
    write!(server, "{command}\r\nQUIT\r\n")?;
    server.read_to_string(&mut reply)?;
    Ok(reply)
}

/// The package has no client, so the server runs the statements as it starts.
const MYSQL: Program = Program {
    image: "mysql",
    package: "mysql-server",
    create: r#"printf '%s;\n' "create database shop" "create table shop.mark as select 'kept' as word" >write.sql
        mysqld --no-defaults --initialize-insecure --datadir="$DATA" --init-file="$HOME/write.sql""#,
    serve: r#"rm -f mark; echo "select word from shop.mark into outfile '$HOME/mark';" >read.sql
        exec mysqld --no-defaults --datadir="$DATA" --bind-address=127.0.0.1 --port="$PORT" --mysqlx=OFF \
            --socket="$HOME/socket" --secure-file-priv="$HOME" --init-file="$HOME/read.sql""#,
    ready: "ready for connections",
    write: |_| Ok(String::new()),
    read: |session| session.shell("cat mark"),
    ..POSTGRESQL
};

const MONGODB: Program = Program {
    image: "mongo",
    package: "mongodb",
    serve: r#"exec mongod --dbpath "$DATA" --bind_ip 127.0.0.1 --port "$PORT" --nounixsocket"#,
    ready: "waiting for connections",
    write: |session| bson::ask(session.ports[0], &[("create", json!("kept")), ("$db", json!("shop"))]),
    read: |session| bson::ask(session.ports[0], &[("listCollections", json!(1)), ("$db", json!("shop"))]),
    prepare: |session, version| {
        let (series, _) = version.rsplit_once('.').context("no series")?;
        let mut command = vec![("setFeatureCompatibilityVersion", json!(series)), ("$db", json!("admin"))];
        command.extend((series >= "7").then_some(("confirm", json!(true))));
        bson::ask(session.ports[0], &command)
    },
    ..REDIS
};

macro_rules! with_erlang {
    ($script:literal) => {
        concat!(
            r#"export ERL_EPMD_ADDRESS=127.0.0.1 ERL_EPMD_PORT="$PORT3" RABBITMQ_NODENAME=rabbit@localhost LC_ALL=C.UTF-8 \
                ERL_AFLAGS='-kernel inet_dist_use_interface {127,0,0,1}' RABBITMQ_ENABLED_PLUGINS_FILE="$HOME/plugins"
            "#,
            $script
        )
    };
}

const RABBITMQ: Program = Program {
    image: "rabbitmq",
    package: "rabbitmq-server",
    // Erlang would start its own, which outlives the test.
    helper: Some(with_erlang!("exec epmd")),
    serve: with_erlang!(
        r#"until epmd -names >/dev/null; do sleep 0.1; done
        export RABBITMQ_MNESIA_BASE="$DATA" RABBITMQ_LOG_BASE="$HOME" RABBITMQ_LOGS=- RABBITMQ_DIST_PORT="$PORT2" \
            RABBITMQ_NODE_IP_ADDRESS=127.0.0.1 RABBITMQ_NODE_PORT="$PORT"
        exec rabbitmq-server"#
    ),
    ready: "server startup complete",
    write: |session| session.shell(with_erlang!("rabbitmqctl add_vhost kept")),
    read: |session| session.shell(with_erlang!("rabbitmqctl list_vhosts")),
    prepare: |session, _| session.shell(with_erlang!("rabbitmqctl enable_feature_flag all")),
    ..REDIS
};

const ETCD: Program = Program {
    image: "coreos/etcd",
    package: "etcd",
    serve: r#"clients="http://127.0.0.1:$PORT" peers="http://127.0.0.1:$PORT2"
        exec etcd --data-dir "$DATA" --listen-client-urls "$clients" --advertise-client-urls "$clients" \
            --listen-peer-urls "$peers" --initial-advertise-peer-urls "$peers" --initial-cluster "default=$peers""#,
    ready: "ready to serve client requests",
    write: |session| session.shell(r#"ETCDCTL_API=3 etcdctl --endpoints "127.0.0.1:$PORT" put mark kept"#),
    read: |session| session.shell(r#"ETCDCTL_API=3 etcdctl --endpoints "127.0.0.1:$PORT" get mark"#),
    ..REDIS
};
