//! Runs a renderer where it can read nothing but its own copy of the inputs.

use std::{
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    thread,
    time::Duration,
};

use anyhow::{Context, Result, bail};

use super::kernel;
use crate::program::{self, Running};

#[derive(Clone, Copy)]
struct Limits {
    time: Duration,
    memory: u64,
}

const LIMITS: Limits = Limits { time: Duration::from_secs(60), memory: 2 << 30 };

/// What a renderer is given beside its inputs.
#[derive(Clone, Copy, Default)]
pub(super) struct Needs<'a> {
    pub environment: &'a [(&'a str, &'a str)],
    /// The one other program that it may start.
    pub program: Option<&'a Path>,
    pub writable: Option<&'a Path>,
}

/// What a renderer prints, when it is started in `folder` of `inputs`.
pub(super) fn run(name: &str, arguments: &[String], inputs: &Path, folder: &str) -> Result<String> {
    run_with(name, arguments, inputs, folder, Needs::default())
}

pub(super) fn run_with(name: &str, arguments: &[String], inputs: &Path, folder: &str, needs: Needs) -> Result<String> {
    let mut command = Command::new(locate(name)?);
    command.args(arguments).current_dir(inputs.join(folder));
    let paths = [fs::canonicalize(inputs)?, inputs.to_owned()].map(|path| format!("{}/", path.display()));
    confined(name, command, inputs, needs, LIMITS).map_err(|error| program::without(error, &paths))
}

/// Whether the kernel keeps renderers from other files.
pub fn is_enforced() -> bool {
    thread::spawn(|| kernel::confine(Path::new("/dev/null"), &[], None))
        .join()
        .is_ok_and(|status| status.unwrap_or(false))
}

fn confined(name: &str, mut command: Command, inputs: &Path, needs: Needs, limits: Limits) -> Result<String> {
    let executable = PathBuf::from(command.get_program());
    let log = tempfile::tempfile()?;
    // A thread of its own, as a child inherits what confines the thread that starts it, and that cannot be undone.
    let start = || {
        let programs: Vec<_> = [&*executable].into_iter().chain(needs.program).collect();
        kernel::confine(inputs, &programs, needs.writable).context("cannot set up the sandbox")?;
        Running::start(name, command.env_clear().envs(needs.environment.iter().copied()).stdin(Stdio::null()), log)
    };
    let running =
        thread::scope(|scope| scope.spawn(start).join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))?;
    kernel::limit(running.child(), limits.time, limits.memory).context("cannot set up the sandbox")?;
    let finished = running.wait(limits.time)?;
    if finished.is_out_of_memory() {
        bail!("{name} needs more than the limit of {} MiB of memory", limits.memory >> 20);
    }
    Ok(String::from_utf8_lossy(&finished.output()?).into_owned())
}

/// The first on `PATH` that is the program itself. A version manager's shim needs the user's files and environment.
pub(super) fn locate(name: &str) -> Result<PathBuf> {
    let found: Vec<_> = which::which_all(name)?.filter(|path| path.is_absolute()).collect();
    let is_itself = |path: &PathBuf| {
        let mut start = [0; 2];
        let is_binary = File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start != *b"#!";
        is_binary && path.file_name().is_some_and(|own| own.to_string_lossy().contains(name))
    };
    match (found.iter().filter_map(|path| fs::canonicalize(path).ok()).find(is_itself), found.first()) {
        (Some(program), _) => Ok(program),
        (None, Some(shim)) => bail!(
            "{} is a shim or a script, which cannot run in the sandbox: put the folder of {name} itself on PATH",
            shim.display()
        ),
        (None, None) => Err(program::not_installed(name)),
    }
}

/// These give the real programs what the allow-list would never let through.
#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::{
        io::Write,
        net::{Ipv4Addr, TcpListener},
    };

    use super::*;

    const HELM: [&str; 3] = ["kube/bin/helm", "template", "."];
    const KUSTOMIZE: [&str; 3] = ["gitops/bin/kustomize", "build", "--load-restrictor=LoadRestrictionsNone"];

    fn command([program, arguments @ ..]: [&str; 3], inputs: &Path, files: &[(&str, &str)]) -> Command {
        fs::create_dir_all(inputs.join("templates")).unwrap();
        files.iter().for_each(|(path, text)| fs::write(inputs.join(path), text).unwrap());
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../.tools").join(program);
        let mut command = Command::new(fs::canonicalize(path).expect("`make test` installs it"));
        command.args(arguments).current_dir(inputs);
        command
    }

    fn lacks_landlock() -> bool {
        !is_enforced() && writeln!(std::io::stderr(), "SKIPPED: this kernel has no Landlock").is_ok()
    }

    #[test]
    fn the_kernel_keeps_a_renderer_from_other_files_and_the_environment() {
        if lacks_landlock() {
            return;
        }
        let [inputs, outside] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let secret = outside.path().join("secret");
        fs::write(&secret, "hunter2").unwrap();
        for path in [secret.to_str().unwrap(), &format!("/proc/{}/environ", std::process::id())] {
            let top = format!("configMapGenerator: [{{name: a, files: [{path}]}}]");
            let build = || command(KUSTOMIZE, inputs.path(), &[("kustomization.yaml", &top)]);
            assert!(build().output().unwrap().status.success(), "it can be read without the sandbox");
            let refusal =
                confined("kustomize", build(), inputs.path(), Needs::default(), LIMITS).unwrap_err().to_string();
            assert!(refusal.contains("permission denied"), "{refusal}");
        }
    }

    #[test]
    fn a_renderer_has_no_environment_and_cannot_write() {
        if lacks_landlock() {
            return;
        }
        let inputs = tempfile::tempdir().unwrap();
        let run = |program: &str, arguments: &[&str]| {
            let mut command = Command::new(fs::canonicalize(which::which(program).unwrap()).unwrap());
            command.args(arguments).current_dir(inputs.path());
            confined(program, command, inputs.path(), Needs::default(), LIMITS)
        };
        assert_eq!(run("env", &[]).unwrap(), "");
        assert!(run("touch", &["new"]).unwrap_err().to_string().contains("Permission denied"));
    }

    #[test]
    fn a_renderer_reaches_no_server() {
        let (inputs, server) = (tempfile::tempdir().unwrap(), TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap());
        let top = format!("patches: [{{path: 'http://{}/patch.yaml'}}]", server.local_addr().unwrap());
        let build = command(KUSTOMIZE, inputs.path(), &[("kustomization.yaml", &top)]);
        let refusal = confined("kustomize", build, inputs.path(), Needs::default(), LIMITS).unwrap_err().to_string();
        assert!(refusal.contains("socket: permission denied"), "{refusal}");
        server.set_nonblocking(true).unwrap();
        assert!(server.accept().is_err());
    }

    #[test]
    fn an_endless_template_meets_a_limit() {
        let small = Limits { time: Duration::from_secs(60), memory: 300 << 20 };
        let short = Limits { time: Duration::from_secs(1), ..LIMITS };
        for (template, limits, cause) in [
            (
                "{{ range until 99999 }}{{ range until 99999 }}{{ range until 9999 }}{{ end }}{{ end }}{{ end }}",
                short,
                "limit of 1 s",
            ),
            ("{{ $a := \"a\" }}{{ range until 50 }}{{ $a = cat $a $a }}{{ end }}", small, "limit of 300 MiB of memory"),
        ] {
            let inputs = tempfile::tempdir().unwrap();
            let files = [("Chart.yaml", "{apiVersion: v2, name: a, version: 1.0.0}"), ("templates/a.yaml", template)];
            let refusal =
                confined("helm", command(HELM, inputs.path(), &files), inputs.path(), Needs::default(), limits)
                    .unwrap_err();
            assert!(refusal.to_string().contains(cause), "{refusal}");
        }
    }
}
