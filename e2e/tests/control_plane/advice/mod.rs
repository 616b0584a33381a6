//! Advice never loses data: each kind of step that a rule can print is followed, and the deploy then finished.

mod stage;
mod story;
mod volumes;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rstest::rstest;
use statewarden::Rule;

use self::stage::Stage;
use self::story::Story;

#[rstest]
fn every_volume_survives_and_is_the_one_mounted(
    #[files("tests/control_plane/advice/stories/*.yaml")] path: PathBuf,
) -> Result<()> {
    let story = Story::read(&path)?;
    for client in &story.clients {
        Stage::new(&story.rule, *client)?.play(&story.acts).with_context(|| format!("with {client:?}"))?;
    }
    Ok(())
}

/// A rule that prints a step which it does not declare fails its own cases, and a story one that it does not expect.
#[test]
fn every_step_that_a_rule_can_print_has_a_story() -> Result<()> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/control_plane/advice/stories");
    let stories = fs::read_dir(folder)?.map(|entry| Story::read(&entry?.path())).collect::<Result<Vec<_>>>()?;
    let is_told = |rule: &Rule, step: &str| stories.iter().any(|story| story.rule == rule.id && story.follows(step));
    let steps = Rule::all().flat_map(|rule| rule.steps.iter().map(move |step| (rule, format!("{step:?}"))));
    let untold: Vec<_> = steps.filter(|(rule, step)| !is_told(rule, step)).collect();
    assert!(untold.is_empty(), "no story follows {untold:?}");
    Ok(())
}
