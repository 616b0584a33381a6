//! Plans what statewarden's command line sends to a cluster: the dry runs of `--ask-server`, and migrations.
//!
//! Like the rules it only decides, and sends nothing itself. It is a part of `statewarden-cli`, and may change in any
//! release.

pub mod dry_run;
pub mod migration;
