//! The part of the kubelet that really runs a pod: one that does not restart, and mounts a volume with a disk.

mod container_spec;
mod environment;
mod status;
mod volumes;
mod worker;
mod workers;

pub use workers::Workers;
