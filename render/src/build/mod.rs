//! The sandbox that renderers run in.

#[cfg(target_os = "linux")]
mod kernel;
pub(crate) mod sandbox;

/// Elsewhere the allow-list, the empty environment and the limit on time are all that there is.
#[cfg(not(target_os = "linux"))]
mod kernel {
    pub(super) fn confine(_: &[&std::path::Path]) -> anyhow::Result<bool> {
        Ok(false)
    }

    pub(super) fn limit(_: &std::process::Child, _: super::sandbox::Limits) -> anyhow::Result<()> {
        Ok(())
    }
}
