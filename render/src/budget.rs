//! Bounds on data that a few bytes can stand for, by aliases, variables, templates or links.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::data::Data;

pub(crate) struct Budget {
    /// What is counted, as the subject of a sentence.
    what: &'static str,
    limit: usize,
    spent: AtomicUsize,
}

impl Budget {
    pub fn new(what: &'static str, mebibytes: usize) -> Self {
        Self { what, limit: mebibytes << 20, spent: AtomicUsize::new(0) }
    }

    pub fn spend(&self, bytes: usize) -> Result<()> {
        let bytes = bytes.min(self.limit + 1);
        let spent = self.spent.fetch_add(bytes, Relaxed) + bytes;
        ensure!(spent <= self.limit, "{} come to more than the limit of {} MiB", self.what, self.limit >> 20);
        Ok(())
    }
}

/// Roughly the memory that it takes.
pub(crate) fn weight(value: &Value) -> usize {
    let own = match value {
        Value::Object(entries) => 600 + entries.keys().map(|key| 32 + key.len()).sum::<usize>(),
        Value::String(text) => text.len(),
        _ => 0,
    };
    32 + own + value.children().map(weight).sum::<usize>()
}
