//! A module on wasmtime, Kubewarden's engine, instantiated afresh for every call.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::{Arc, LazyLock, OnceLock},
    thread,
    time::Duration,
};

use anyhow::{Context, Result, anyhow};
use statewarden::Policy;
use wapc::{HostCallback, WapcHost};
use wasmtime_provider::{
    EpochDeadlines, WasmtimeEngineProviderBuilder, WasmtimeEngineProviderPre,
    wasmtime::{self, Cache, CacheConfig, Config, Engine},
};

use super::Metadata;
use crate::built;

/// In seconds. Kubewarden allows 2; this only has to end an endless loop, on however busy a machine.
const DEADLINES: EpochDeadlines = EpochDeadlines { wapc_init: 60, wapc_func: 60 };

static ENGINE: LazyLock<Engine> = LazyLock::new(|| {
    let mut cache = CacheConfig::new();
    cache.with_directory(crate::repository().join("target/wasmtime-cache"));
    let cache = Cache::new(cache).expect("target/ is writable");
    let engine = Engine::new(Config::new().epoch_interruption(true).cache(Some(cache))).expect("a valid configuration");

    let clock = engine.clone();
    thread::spawn(move || {
        loop {
            thread::sleep(Duration::from_secs(1));
            clock.increment_epoch();
        }
    });
    engine
});

/// An annotated waPC module. Clones share the code.
#[derive(Clone)]
pub struct Module(Arc<Loaded>);

struct Loaded {
    path: PathBuf,
    size: usize,
    metadata: Metadata,
    code: WasmtimeEngineProviderPre,
}

impl Module {
    /// Compiles a module. Like policy-server, it refuses one without metadata.
    pub fn load(path: &Path) -> Result<Self> {
        let read = || -> Result<Loaded> {
            let wasm = fs::read(path)?;
            let metadata = Metadata::of(&wasm)?;
            let code = wasmtime::Module::new(&ENGINE, &wasm).map_err(|error| anyhow!("{error:#}"))?;
            let code = WasmtimeEngineProviderBuilder::new().engine(ENGINE.clone()).module(code).build_pre()?;
            Ok(Loaded { path: path.to_owned(), size: wasm.len(), metadata, code })
        };
        Ok(Self(Arc::new(read().with_context(|| format!("cannot load {}", path.display()))?)))
    }

    /// A policy's module, as the sources now are. It is loaded once per process.
    ///
    /// # Panics
    ///
    /// If it does not build or does not load.
    pub fn built(policy: Policy) -> &'static Self {
        static MODULES: [OnceLock<Module>; Policy::ALL.len()] = [const { OnceLock::new() }; Policy::ALL.len()];

        let index = Policy::ALL.iter().position(|known| *known == policy).expect("ALL holds every policy");
        let load = || built::module(policy).and_then(|path| Self::load(&path));
        MODULES[index].get_or_init(|| load().unwrap_or_else(|error| panic!("{error:#}")))
    }

    /// The file that it came from.
    pub fn path(&self) -> &Path {
        &self.0.path
    }

    /// The size of that file in bytes.
    pub fn size(&self) -> usize {
        self.0.size
    }

    /// What its `io.kubewarden.metadata` section holds.
    pub fn metadata(&self) -> &Metadata {
        &self.0.metadata
    }

    /// Calls an operation in a fresh instance, in which every host call fails.
    pub fn call(&self, operation: &str, payload: &[u8]) -> Result<Vec<u8>> {
        self.call_with(operation, payload, None)
    }

    pub(super) fn call_with(
        &self,
        operation: &str,
        payload: &[u8],
        callback: Option<Box<HostCallback>>,
    ) -> Result<Vec<u8>> {
        let instance = self.0.code.rehydrate(Some(DEADLINES))?;
        Ok(WapcHost::new(Box::new(instance), callback)?.call(operation, payload)?)
    }
}
