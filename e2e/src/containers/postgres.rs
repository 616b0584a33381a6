//! PostgreSQL on a volume, as a workload's pod would run it.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};

use super::container::{Container, Mount, Spec};
use super::disk::Disk;
use super::image::Image;
use super::security::Security;
use super::volume::{give_to_group, make_sub_path};
use crate::process::run;
use crate::wait::{wait_for, wait_until};

/// Names a folder with `postgres/MAJOR/docker-entrypoint.sh`, and with Bitnami's `/opt/bitnami/scripts` as `bitnami`.
const ENTRYPOINTS: &str = "STATEWARDEN_ENTRYPOINTS";
/// Its first two lines finish what the image's build would have done, away from the volume.
const BITNAMI: &str = "POSTGRESQL_VOLUME_DIR=/tmp/build /opt/bitnami/scripts/postgresql/postunpack.sh 2>/dev/null
    rm /opt/bitnami/postgresql/logs/postgresql.log
    exec /opt/bitnami/scripts/postgresql/entrypoint.sh /opt/bitnami/scripts/postgresql/run.sh";
const PSQL: &str = r#"printf %s "$0" | psql --no-psqlrc --no-password -qAt --set ON_ERROR_STOP=1 "$@""#;
/// initdb trusts 127.0.0.1, so connections come from another loopback address, and meet the rules that other pods do.
const AS_STRANGER: &str = "busybox ip address add 127.0.0.2/8 dev lo && \
                           busybox ip route replace local 127.0.0.1 dev lo src 127.0.0.2 table local";

/// The part of a pod's spec that matters to its database.
#[derive(Clone, Copy, Default)]
pub struct PostgresSpec<'a> {
    /// Such as `postgres:17`.
    pub image: &'a str,
    /// Where the volume is mounted.
    pub mount_path: &'a str,
    /// The folder of the volume that is mounted, or nothing for all of it.
    pub sub_path: &'a str,
    /// An empty data directory needs `POSTGRES_PASSWORD`.
    pub env: &'a [(&'a str, &'a str)],
    /// In place of the image's user.
    pub run_as_user: Option<u32>,
    /// The group that is given the volume first.
    pub fs_group: Option<u32>,
}

/// A server that accepts connections. It is killed when this is dropped.
pub struct Postgres {
    container: Container,
    environment: BTreeMap<String, String>,
    _in_use: Arc<Disk>,
}

impl Postgres {
    pub(crate) fn start(disk: Arc<Disk>, spec: &PostgresSpec) -> Result<Self> {
        let image = Image::named(spec.image).with_context(|| format!("{} has no stand-in", spec.image))?;
        let user = spec.run_as_user.unwrap_or(image.user());
        let mut security = Security::new(user, image.group_of(user));
        if let Some(group) = spec.fs_group {
            security.supplemental_groups.insert(group);
            give_to_group(&disk.folder(), group, false)?;
        }
        make_sub_path(&disk.folder(), spec.sub_path)?;
        let (command, scripts) = entrypoint(image)?;
        let source = disk.mount_point().join(spec.sub_path);
        let mounts = scripts.into_iter().chain([Mount { source, path: spec.mount_path.into(), read_only: false }]);
        let mut environment = image.environment();
        environment.extend(spec.env.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())));
        let termination_message_path = "/dev/termination-log".to_owned();
        let spec = Spec { image, command, environment, mounts: mounts.collect(), security, termination_message_path };

        let mut server = Self { container: Container::start(&spec)?, environment: spec.environment, _in_use: disk };
        wait_until("PostgreSQL to accept connections", || server.is_ready())?;
        run(server.container.exec("sh").args(["-c", AS_STRANGER]))?.success()?;
        Ok(server)
    }

    /// Runs a psql script as the superuser, over the Unix socket. Gives a line for each row, with `|` between columns.
    pub fn sql(&self, database: &str, script: &str) -> Result<String> {
        let variable = |name| self.environment.get(name).map(String::as_str);
        let user = variable("POSTGRES_USER").unwrap_or("postgres");
        self.psql("/tmp", user, variable("POSTGRES_PASSWORD").unwrap_or_default(), database, script)
    }

    /// Like [`Self::sql`], but signs in over TCP, under the `host` rules that another pod would meet.
    pub fn sql_as(&self, user: &str, password: &str, database: &str, script: &str) -> Result<String> {
        self.psql("127.0.0.1", user, password, database, script)
    }

    /// What the entrypoint and the server have printed.
    pub fn log(&self) -> Result<String> {
        self.container.log()
    }

    /// Shuts it down cleanly.
    pub fn stop(mut self) -> Result<()> {
        let code = self.end_with("INT")?;
        ensure!(code == 0, "PostgreSQL stopped with {code}:\n{}", self.log()?);
        Ok(())
    }

    /// Kills it, so that the next server has to recover.
    pub fn kill(mut self) -> Result<()> {
        self.end_with("KILL").map(drop)
    }

    fn end_with(&mut self, signal: &str) -> Result<i32> {
        self.container.signal(signal)?;
        wait_for("PostgreSQL to end", || self.container.exit_code())
    }

    fn is_ready(&mut self) -> Result<bool> {
        if let Some(code) = self.container.exit_code()? {
            bail!("the container exited with {code}:\n{}", self.log()?);
        }
        // While it initialises, an entrypoint runs a server of its own.
        Ok(self.container.program().is_some_and(|program| program == "postgres")
            && run(self.container.exec("pg_isready").env("PATH", &self.environment["PATH"]))?.status.success())
    }

    fn psql(&self, host: &str, user: &str, password: &str, database: &str, script: &str) -> Result<String> {
        let mut psql = self.container.exec("sh");
        psql.args(["-c", PSQL, script, "--host", host, "--username", user]).env("PATH", &self.environment["PATH"]);
        psql.envs([("PGDATABASE", database), ("PGPASSWORD", password), ("PGCLIENTENCODING", "UTF8")]);
        Ok(run(&psql)?.success()?.stdout.trim_end().to_owned())
    }
}

/// The command that starts an image's server, and the scripts that it needs.
fn entrypoint(image: Image) -> Result<(Vec<String>, Option<Mount>)> {
    let (folder, path, command): (_, _, &[&str]) = match image {
        Image::Rsync => bail!("the image has no PostgreSQL"),
        Image::Official(release) => {
            (format!("postgres/{}", release.major), "/usr/local/bin", &["docker-entrypoint.sh", "postgres"])
        }
        Image::Bitnami(_) => ("bitnami".to_owned(), "/opt/bitnami/scripts", &["sh", "-c", BITNAMI]),
    };
    let source = env::var_os(ENTRYPOINTS).and_then(|root| fs::canonicalize(PathBuf::from(root).join(&folder)).ok());
    let Some(source) = source else {
        // The test runner would hide what `eprintln!` prints.
        writeln!(io::stderr(), "SKIPPED: the image's own entrypoint, as {ENTRYPOINTS} names no folder with {folder}")?;
        return Ok((["bash", "-c", include_str!("start-postgres.sh")].map(String::from).into(), None));
    };
    let scripts = Mount { source, path: path.into(), read_only: true };
    Ok((command.iter().map(|&word| word.to_owned()).collect(), Some(scripts)))
}
