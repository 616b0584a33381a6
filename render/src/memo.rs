//! Slow work that is done once for each key, however many threads ask for it.

use std::{
    collections::HashMap,
    hash::Hash,
    sync::{Arc, OnceLock},
};

use anyhow::Result;
use parking_lot::Mutex;

use crate::error::RenderError;

type Outcome<V> = Arc<OnceLock<Result<V, RenderError>>>;

pub(crate) struct Memo<K, V>(Mutex<HashMap<K, Outcome<V>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    /// A failure is kept too.
    pub fn get(&self, key: K, work: impl FnOnce() -> Result<V>) -> Result<V> {
        let outcome = self.0.lock().entry(key).or_default().clone();
        outcome.get_or_init(|| work().map_err(RenderError::from)).clone().map_err(RenderError::into_error)
    }

    pub fn count(&self) -> usize {
        self.0.lock().len()
    }
}
