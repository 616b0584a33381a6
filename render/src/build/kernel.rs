//! What Linux enforces on a renderer.

use std::{
    collections::BTreeMap,
    env::consts::ARCH,
    ffi::CStr,
    fs::File,
    os::unix::fs::FileExt,
    path::{Path, PathBuf},
    process::Child,
    time::Duration,
};

use anyhow::Result;
use elf::{ElfStream, abi::PT_INTERP, endian::AnyEndian};
use landlock::{
    ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetStatus, Scope,
    path_beneath_rules,
};
use rustix::process::{Pid, Resource, Rlimit, prlimit};
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

/// What a program needs to be loaded.
const SYSTEM: [&str; 7] = ["/lib", "/lib64", "/usr/lib", "/usr/lib64", "/nix/store", "/etc/ld.so.cache", "/dev/null"];

/// Confines this thread and all that it starts, for good. Returns whether the kernel has Landlock.
pub(super) fn confine(inputs: &Path, programs: &[&Path], writable: Option<&Path>) -> Result<bool> {
    let abi = ABI::V6;
    let readable = SYSTEM.iter().map(Path::new).chain([inputs]);
    let loaders: Vec<_> = programs.iter().filter_map(|program| loader_of(program)).collect();
    let executable = programs.iter().copied().chain(loaders.iter().map(PathBuf::as_path));
    let status = Ruleset::default()
        .handle_access(AccessFs::from_all(abi))?
        .handle_access(AccessNet::from_all(abi))?
        .scope(Scope::from_all(abi))?
        .create()?
        .add_rules(path_beneath_rules(readable, AccessFs::ReadFile | AccessFs::ReadDir))?
        .add_rules(path_beneath_rules(executable, AccessFs::ReadFile | AccessFs::Execute))?
        .add_rules(path_beneath_rules(writable, AccessFs::from_all(abi) & !AccessFs::Execute))?
        .restrict_self()?;
    // An emulator may lack seccomp. No construct on the allow-list opens a socket.
    let _ = forbid_sockets();
    Ok(status.ruleset != RulesetStatus::NotEnforced)
}

/// The program that the kernel starts to load one which is linked dynamically.
fn loader_of(program: &Path) -> Option<PathBuf> {
    let file = File::open(program).ok()?;
    let elf = ElfStream::<AnyEndian, _>::open_stream(&file).ok()?;
    let segment = elf.segments().iter().find(|segment| segment.p_type == PT_INTERP)?;
    let mut path = [0; 1024];
    file.read_at(&mut path, segment.p_offset).ok()?;
    Some(CStr::from_bytes_until_nul(&path).ok()?.to_str().ok()?.into())
}

/// Landlock covers only TCP, and only from Linux 6.7.
fn forbid_sockets() -> Result<()> {
    let calls = BTreeMap::from([(libc::SYS_socket, Vec::new()), (libc::SYS_io_uring_setup, Vec::new())]);
    let refusal = SeccompAction::Errno(libc::EACCES.unsigned_abs());
    let filter: BpfProgram = SeccompFilter::new(calls, SeccompAction::Allow, refusal, ARCH.try_into()?)?.try_into()?;
    Ok(seccompiler::apply_filter(&filter)?)
}

/// The limit on processor time ends a renderer even if statewarden itself is killed.
pub(super) fn limit(child: &Child, time: Duration, memory: u64) -> Result<()> {
    let processor_seconds = time.as_secs().max(1) * 8;
    for (resource, most) in [(Resource::Data, memory), (Resource::Cpu, processor_seconds), (Resource::Core, 0)] {
        let most = Some(rustix::process::getrlimit(resource).current.map_or(most, |own| own.min(most)));
        match prlimit(Some(Pid::from_child(child)), resource, Rlimit { current: most, maximum: most }) {
            Ok(_) | Err(rustix::io::Errno::SRCH) => {}
            Err(error) => return Err(error.into()),
        }
    }
    Ok(())
}
