//! PostgreSQL's next major version, with real servers on real files.

use std::fs;

use anyhow::Result;
use rstest::rstest;
use serde_json::{Value, json};
use statewarden_e2e::containers::{Postgres, PostgresSpec};
use statewarden_e2e::control_plane::{DISK_CLASS, Resource, name_of, text};

use super::disks::Background;
use super::files;
use super::objects::*;
use super::site::{JOURNAL, Site, Tool, Tool::*};
use crate::cli::{CLEAN, COULD_NOT_RUN, FINDINGS, exits};

const PASSWORD: &str = "hunter2-of-postgres";
const OWNERS_PASSWORD: &str = "hunter2-of-ada";

const DATA: &str = r#"
    create role ada login password 'hunter2-of-ada';
    create database "sh'op" owner ada encoding 'LATIN1' lc_collate 'C' lc_ctype 'C' template template0;
    alter database "sh'op" set work_mem = '7MB';
    alter system set max_connections = 57;
    create table kept_in_postgres as select 1 as one;
    \connect "sh'op"
    create extension hstore;
    create extension pg_trgm;
    set role ada;
    create table orders (id serial primary key, note text, facts hstore, scan oid);
    create index on orders using gin (note gin_trgm_ops);
    insert into orders (note, facts) select 'café ' || n, hstore('n', n::text) from generate_series(1, 20000) as n;
    update orders set scan = lo_from_bytea(0, '\x00ff00') where id = 7;
"#;
const QUESTIONS: &str = "
    select count(*), max(facts -> 'n'), max(note) from orders where note like 'caf%';
    select lo_get(scan) from orders where id = 7;
    select nextval('orders_id_seq') > 20000, tableowner from pg_tables where tablename = 'orders';
    select current_setting('server_encoding'), current_setting('work_mem'), current_setting('max_connections');
    select count(*) > 0 from pg_stats where tablename = 'orders';
";
const ANSWERS: &str = "20000|9999|café 9999\n\\x00ff00\nt|ada\nLATIN1|7MB|57\nt";

#[derive(Clone, Copy)]
struct Server(PostgresSpec<'static>);

const UNTIL_17: &str = "/var/lib/postgresql/data";
const BITNAMI: &str = "/bitnami/postgresql";

/// A volume's root has `lost+found`, in which initdb will not work.
fn server(image: &'static str, mount_path: &'static str) -> Server {
    let (sub_path, fs_group) =
        (if mount_path == UNTIL_17 { "db" } else { "" }, (mount_path == BITNAMI).then_some(1001));
    let env = &[("POSTGRES_PASSWORD", PASSWORD)];
    Server(PostgresSpec { image, mount_path, sub_path, env, fs_group, run_as_user: None })
}

impl Server {
    /// As the Pod Security level `restricted` wants it.
    fn confined(self, user: u32) -> Self {
        let env = &[("POSTGRES_PASSWORD", PASSWORD), ("PGDATA", "/var/lib/postgresql/data/db")];
        Self(PostgresSpec { sub_path: "", env, run_as_user: Some(user), fs_group: Some(1000), ..self.0 })
    }

    fn render(self, is_set: bool) -> Vec<Value> {
        let PostgresSpec { image, mount_path, sub_path, env, fs_group, run_as_user } = self.0;
        let mut container = json!({
            "name": "db",
            "image": image,
            "env": Vec::from_iter(env.iter().map(|(name, value)| json!({"name": name, "value": value}))),
            "volumeMounts": [{"name": "data", "mountPath": mount_path, "subPath": sub_path}],
            "readinessProbe": {"exec": {"command": ["pg_isready"]}},
        });
        if let Some(user) = run_as_user {
            container["securityContext"] = json!({
                "runAsUser": user, "runAsNonRoot": true, "allowPrivilegeEscalation": false,
                "capabilities": {"drop": ["ALL"]}, "seccompProfile": {"type": "RuntimeDefault"},
            });
        }
        let edits = [
            ("/spec/replicas", json!(1)),
            ("/spec/template/spec/containers", json!([container])),
            ("/spec/template/spec/securityContext", fs_group.map(|group| json!({"fsGroup": group})).into()),
        ];
        let workload = edited(if is_set { set("db", "data") } else { deployment("db", "data") }, &edits);
        (!is_set)
            .then(|| claim("data"))
            .into_iter()
            .chain([workload])
            .map(|it| on_disk(it, DISK_CLASS, "512Mi"))
            .collect()
    }

    fn start(self, site: &Site) -> Result<Postgres> {
        site.namespace.plane().start_postgres(&site.mounted()?[0], &self.0)
    }

    /// With data that was last left by a crash.
    fn install(self, tool: Tool, is_set: bool, more: &str) -> Result<Option<Site>> {
        let Some(site) = Site::with_disks(tool, &self.render(is_set))? else { return Ok(None) };
        let running = self.start(&site)?;
        running.sql("postgres", &format!("{DATA} reset role; analyze; {more}"))?;
        running.kill().map(|()| Some(site))
    }

    fn ensure_data(self, site: &Site) -> Result<()> {
        let running = self.start(site)?;
        assert_eq!(running.sql_as("ada", OWNERS_PASSWORD, "sh'op", QUESTIONS)?, ANSWERS);
        assert_eq!(running.sql_as("postgres", PASSWORD, "postgres", "table kept_in_postgres")?, "1");
        assert!(running.sql_as("ada", "wrong", "sh'op", "").is_err());
        running.stop()
    }
}

#[rstest]
#[case(Helm4, true, server("postgres:13", UNTIL_17), server("postgres:17", UNTIL_17))]
#[case(ServerSide, false, server("postgres:16.4", UNTIL_17), server("postgres:18.1", "/var/lib/postgresql"))]
#[case(Helm3, true, server("bitnami/postgresql:16.4.0", BITNAMI), server("bitnami/postgresql:17.2.0", BITNAMI))]
#[case(ClientSide, true, server("bitnami/postgresql:16.4.0", BITNAMI), server("postgres:18.1", "/var/lib/postgresql"))]
fn the_new_version_has_all_the_data(
    #[case] tool: Tool,
    #[case] is_set: bool,
    #[case] old: Server,
    #[case] new: Server,
) -> Result<()> {
    let Some(mut site) = old.install(tool, is_set, "")? else { return Ok(()) };
    let report = exits(FINDINGS, &site.want(&new.render(is_set))?.on_renders(&["check", "--live"])?)?.stdout;
    assert!(report.contains("engine-step-fails") && report.contains("statewarden migrate /"), "{report}");

    let said = Background::start(site.on_renders(&["migrate", "--yes"])?)?.exits(CLEAN)?;
    assert!(said.contains("Tables: 2. Databases: 3."), "{said}");
    let journal =
        site.namespace.kubectl(&["get", "secret", JOURNAL, "--template={{.data.plan | base64decode}}"])?.success()?;
    assert!(!(said + &journal.stdout).contains("hunter2"));

    let report = exits(CLEAN, &site.on_renders(&["check", "--live"])?)?.stdout;
    assert!(report.contains("no findings"), "{report}");
    site.deploy()?;
    site.take_up("--resume")?;
    site.ensure_settled_on(&site.mounted()?)?;
    new.ensure_data(&site)
}

#[rstest]
#[case("postgres:17-lean", "", "has the extension hstore, which the new image lacks")]
#[case("postgres:17", "select pg_create_physical_replication_slot('standby');", "has replication slots")]
#[case("postgres:17", "create view clock as select * from pg_stat_bgwriter;", "cannot restore database sh'op: ")]
#[case(
    "postgres:17",
    "create table t as select 1; alter extension hstore add table t;",
    "attached table sh'op.public.t"
)]
#[case("postgres:17", "create function pg_catalog.f() returns int return 1;", "f in the schema pg_catalog")]
fn what_cannot_be_restored_leaves_the_old_data_whole(
    #[case] image: &'static str,
    #[case] more: &str,
    #[case] words: &str,
) -> Result<()> {
    let old = server("postgres:16", UNTIL_17);
    let Some(mut site) = old.install(Helm4, true, more)? else { return Ok(()) };
    let volumes = site.mounted()?;
    site.want(&server(image, UNTIL_17).render(true))?;
    exits(COULD_NOT_RUN, &site.on_renders(&["migrate", "--yes"])?)?.saying(words)?;
    for job in site.namespace.list(Resource::JOBS)? {
        let log = site.namespace.kubectl(&["logs", &format!("job/{}", name_of(&job)), "--all-containers"])?.stdout;
        assert!(!["hunter2", "SCRAM-SHA-256$"].iter().any(|secret| format!("{job}{log}").contains(secret)));
    }
    exits(CLEAN, &site.command(&["migrate", "--abort"])?)?;
    site.ensure_settled_on(&volumes)?;
    old.ensure_data(&site)
}

#[test]
fn an_upgrade_that_is_killed_begins_again_and_can_be_taken_back_after_the_deploy() -> Result<()> {
    let [old, new] = ["postgres:16", "postgres:17"].map(|image| server(image, UNTIL_17));
    let Some(mut site) = old.install(ServerSide, true, "")? else { return Ok(()) };
    let volumes = site.mounted()?;
    let run = Background::start(site.want(&new.render(true))?.on_renders(&["migrate", "--yes"])?)?;
    let databases = site.folder_of(&site.new_volume()?)?.join("db/base");
    let pod = site.namespace.pause_when(|| Ok(fs::read_dir(&databases).is_ok_and(|all| all.count() > 3)))?;
    drop(run);
    site.namespace.kill_pod(&pod)?;
    site.take_up("--resume")?;
    site.deploy()?;
    new.ensure_data(&site)?;

    site.take_up("--abort")?;
    let set = site.namespace.get(Resource::STATEFUL_SETS, "db")?;
    assert_eq!(
        (&set["spec"]["replicas"], text(&set["metadata"]["annotations"]["statewarden/data-version"])),
        (&json!(0), "")
    );
    site.want(&old.render(true))?.deploy()?;
    site.ensure_settled_on(&volumes)?;
    old.ensure_data(&site)
}

#[test]
fn what_no_dump_has_is_kept_too() -> Result<()> {
    const ODDITIES: &str = r"
        alter role all set timezone = 'Asia/Tokyo';
        create table audit (tag text);
        create function note() returns event_trigger language plpgsql as 'begin insert into public.audit values (tg_tag); end';
        create event trigger note on ddl_command_end execute function note();
        create materialized view recent as table orders;
        drop database postgres;
        create role boss superuser login password 'boss';
        alter role postgres nologin;";
    let (old, new) = (server("postgres:13", UNTIL_17), server("postgres:18", "/var/lib/postgresql"));
    let Some(mut site) = old.install(ServerSide, true, ODDITIES)? else { return Ok(()) };
    let directory = site.folder_of(&site.mounted()?[0])?.join("db");
    let settings = fs::read_to_string(directory.join("postgresql.conf"))?;
    fs::write(directory.join("postgresql.conf"), settings + "include 'more/tuning.conf'\n")?;
    fs::create_dir(directory.join("more"))?;
    let tuning =
        "stats_temp_directory = 'pg_stat_tmp'\nrandom_page_cost = 1.5\narchive_mode = on\narchive_command = 'true'\n";
    fs::write(directory.join("more/tuning.conf"), tuning)?;
    fs::create_dir(directory.join("backups"))?;
    files::scatter(&directory.join("backups"), None)?;
    let backups = files::listing(&directory.join("backups"))?;

    let said = Background::start(site.want(&new.render(true))?.on_renders(&["migrate", "--yes"])?)?.exits(CLEAN)?;
    assert!(said.contains("now comments: stats_temp_directory") && said.contains("take a base backup"), "{said}");
    site.deploy()?;
    assert_eq!(files::listing(&site.folder_of(&site.mounted()?[0])?.join("db/backups"))?, backups);
    let running = new.start(&site)?;
    let questions = "select current_setting('timezone'), current_setting('random_page_cost'), (select count(*) from audit),
        (select count(*) from pg_database), (select rolcanlogin from pg_roles where oid = 10), pg_current_wal_lsn() > '1/0'";
    assert_eq!(running.sql_as("boss", "boss", "sh'op", questions)?, "Asia/Tokyo|1.5|1|3|f|t");
    running.stop()
}

#[test]
fn bitnamis_image_gets_the_official_ones_settings_where_it_looks_for_them() -> Result<()> {
    let (old, new) = (server("postgres:16", UNTIL_17), server("bitnami/postgresql:17.2.0", BITNAMI));
    let Some(mut site) = old.install(ServerSide, true, "")? else { return Ok(()) };
    let rules = site.folder_of(&site.mounted()?[0])?.join("db/pg_hba.conf");
    let accepted = fs::read_to_string(&rules)? + "# kept\n";
    fs::write(&rules, format!("hostssl all all all cert clientcert=1\n{accepted}"))?;
    site.want(&new.render(true))?;
    exits(COULD_NOT_RUN, &site.on_renders(&["migrate", "--yes"])?)?.saying("refuses pg_hba.conf, in line 1")?;
    site.take_up("--abort")?;

    fs::write(&rules, &accepted)?;
    site.migrate(&[])?;
    site.deploy()?;
    let settings = site.folder_of(&site.mounted()?[0])?.join("conf");
    assert_eq!(fs::read_to_string(settings.join("pg_hba.conf"))?, accepted);
    assert!(fs::read_to_string(settings.join("conf.d/kept.conf"))?.contains("shared_buffers"));
    new.ensure_data(&site)
}

#[rstest]
fn a_restricted_namespace_needs_no_root(#[values(1000, 70)] user: u32) -> Result<()> {
    let (old, new) = (server("postgres:16", UNTIL_17).confined(1000), server("postgres:17", UNTIL_17).confined(user));
    let Some(mut site) = old.install(Helm4, true, "")? else { return Ok(()) };
    let level = "pod-security.kubernetes.io/enforce=restricted";
    site.namespace.kubectl(&["label", "namespace", site.namespace.name(), level])?.success()?;
    site.want(&new.render(true))?.migrate(&[])?;
    site.deploy()?;
    site.take_up("--resume")?;
    new.ensure_data(&site)
}
