//! The journal as a record, a lock and a stored format.

use std::process::Stdio;

use anyhow::Result;
use serde_json::json;
use statewarden_e2e::control_plane::{Resource, wait_until};

use super::objects::*;
use super::site::{JOURNAL, Site, Tool::*};
use crate::cli::{CLEAN, COULD_NOT_RUN, exits, statewarden};
use crate::scenarios::Policies;

#[test]
fn a_live_run_keeps_others_out_and_a_dead_one_does_not() -> Result<()> {
    let mut site = Site::new(Helm4, Policies::Off, &[set("db", "data")])?;
    // The simulated driver never grows a volume this far, so the run waits.
    site.want(&[edited(set("db", "data"), &[(SIZE, json!("200Gi"))])])?;
    let mut first =
        site.on_renders(&["migrate", "--yes", "--timeout=3m"])?.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    let others = || {
        wait_until("the run to wait", || Ok(site.take_up("--status")?.contains("next  Wait for the driver")))?;
        exits(COULD_NOT_RUN, &site.on_renders(&["migrate", "--yes"])?)?.saying("a migration is under way")?;
        exits(COULD_NOT_RUN, &site.command(&["migrate", "--resume"])?)?.saying("another run is at work")?;
        exits(COULD_NOT_RUN, &site.command(&["migrate", "--abort"])?)?.saying("another run is at work")
    };
    let kept_out = others();
    first.kill()?;
    first.wait()?;
    kept_out?;
    assert!(site.take_up("--abort")?.contains("has been taken back"));
    Ok(())
}

#[test]
fn a_journal_shows_no_secret_and_one_of_a_later_format_is_left_alone() -> Result<()> {
    let password = ("/spec/template/spec/containers/0/env", json!([{"name": "PASSWORD", "value": "hunter2"}]));
    let old = edited(set("db", "data"), std::slice::from_ref(&password));
    let mut site = Site::new(Helm4, Policies::Off, &[old])?;
    let said = site.want(&[edited(set("db", "disk"), &[password])])?.migrate(&[])? + &site.take_up("--status")?;
    assert!(said.contains("done  Delete StatefulSet db") && !said.contains("hunter2"), "{said}");
    exits(CLEAN, &statewarden(site.namespace.plane(), &["migrate", "--status"])?)?
        .saying(&format!("pass -n {}", site.namespace.name()))?;

    let journal = Resource::SECRETS.object(site.namespace.name(), JOURNAL);
    let edits = [
        (json!({"version": "4"}), "has version \"4\""),
        (json!({"version": "2", "plan": "{\"steps\": \"hunter2\"}"}), "damaged"),
    ];
    for (data, words) in edits {
        let stored = site.namespace.api().patch(&journal, &json!({"stringData": data}))?;
        let stderr = exits(COULD_NOT_RUN, &site.command(&["migrate", "--abort"])?)?.saying(words)?.stderr;
        assert!(!stderr.contains("hunter2") && site.namespace.api().get(&journal)? == stored, "{stderr}");
    }
    assert!(
        site.take_up("--forget")?.contains("damaged") && site.namespace.find(Resource::SECRETS, JOURNAL)?.is_none()
    );
    Ok(())
}
