//! The flags that have the API server try out an upgrade.

use statewarden_planner::dry_run::ServerCheck;

use crate::live::Live;

#[derive(clap::Args)]
pub struct ServerCheckFlags {
    /// Also send each object to the API server as a dry run, which changes nothing
    #[arg(long, requires = "live")]
    ask_server: bool,
    /// Report no conflicts from that dry run, as the deploy forces them
    #[arg(long, requires = "ask_server")]
    force_conflicts: bool,
}

impl ServerCheckFlags {
    pub fn server_check<'a>(&self, live: Option<&'a Live>) -> Option<ServerCheck<'a>> {
        if !self.ask_server {
            return None;
        }
        Some(ServerCheck { forces_conflicts: self.force_conflicts, ..ServerCheck::new(live?) })
    }
}
