//! The real binary, run as a user would run it.

mod check;
mod eval;
mod explain;
mod fix;
mod following;
mod formats;
mod gitops;
mod large;
mod reference;
mod slips;
mod snapshots;
mod waivers;

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

const CLAIM: &str = "\
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: uploads
spec:
  accessModes:
    - ReadWriteOnce
  resources:
    requests:
      storage: 1Gi
";

/// With `CLAIM`, its next rollout hangs.
const DEPLOYMENT: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 1 # one writer
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: web
          image: registry.example.com/web:1
          env:
            - name: PASSWORD
              value: hunter2
          volumeMounts: [{name: uploads, mountPath: /uploads}]
      volumes:
        - name: uploads
          persistentVolumeClaim:
            claimName: uploads
";

fn faulty() -> String {
    format!("{CLAIM}---\n{DEPLOYMENT}")
}

/// A scratch folder to run in.
struct Folder(TempDir);

#[derive(Debug)]
struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// `arguments` are separated by spaces.
    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_statewarden"));
        command
            .args(arguments.split(' '))
            .current_dir(self.0.path())
            .env_remove("NO_COLOR")
            .env_remove("CLICOLOR_FORCE");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn run(&self, arguments: &str) -> Run {
        self.pipe("", arguments)
    }

    fn pipe(&self, input: &str, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments), input)
    }
}

impl Run {
    fn of(command: &mut Command, input: &str) -> Self {
        let mut child = command.spawn().unwrap();
        // A command that refuses its flags exits without reading.
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    /// Each finding of `--format json` as `severity rule file:line`.
    #[track_caller]
    fn findings(&self) -> Vec<String> {
        let describe =
            |it: &Value| format!("{} {} {}:{}", it["severity"], it["rule"], it["file"], it["line"]).replace('"', "");
        self.json()["findings"].as_array().unwrap().iter().map(describe).collect()
    }

    #[track_caller]
    fn assert_could_not_run(&self, cause: &str) {
        assert!(self.status == 2 && self.stderr.contains(cause), "{self:?}");
    }
}
