//! Real file systems, and real programs on them under bubblewrap, for the tests that move bytes.
//!
//! These images have stand-ins, under any registry:
//!
//! | Image | Stand-in |
//! | --- | --- |
//! | `*rsync*` | BusyBox and rsync, as root |
//! | `postgres:N` | conda-forge's PostgreSQL on Debian, as root, with gosu and the user postgres (999) |
//! | `bitnami/postgresql:N`, `bitnamilegacy/postgresql:N` | The same in `/opt/bitnami`, as the nameless user 1001 |
//!
//! `N` is 13, 16, 17 or 18, and may go on, as in `17.5-bookworm`. A tag that ends in `-lean` lacks hstore.

mod container;
mod disk;
mod image;
mod machine;
mod postgres;
mod security;
mod volume;

pub(crate) use container::{Container, Mount, Spec};
pub(crate) use disk::Disk;
pub(crate) use image::Image;
pub(crate) use machine::is_able_or_skip;
pub use postgres::{Postgres, PostgresSpec};
pub(crate) use security::Security;
pub(crate) use volume::{give_to_group, make_sub_path};
