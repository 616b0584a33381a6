//! The examples decide with no cluster at all, as under `kwctl run`.

use std::{env, fs};

use anyhow::{Context, Result};
use statewarden::Policy;
use statewarden_e2e::{
    examples::EXAMPLES,
    host::{Host, InMemory, Module, Replay},
    repository,
};

/// The host fails on a replay that does not match the guest's reads, or has any left over.
#[test]
fn each_example_gets_its_verdict_and_uses_up_its_replay() -> Result<()> {
    for example in &EXAMPLES {
        let evaluation = example.host()?.validate(&example.request()?).context(example.name)?;
        example.verify(&evaluation.response)?;
    }
    Ok(())
}

#[test]
fn each_replay_is_a_recording_of_its_cluster_yaml() -> Result<()> {
    for example in EXAMPLES.iter().filter(|example| example.path("replay.yaml").exists()) {
        let host = Host::new(Module::built(example.policy)).backend(InMemory::new(example.cluster()?));
        let recording = Replay::record(&host.validate(&example.request()?)?.calls).to_yaml()?;
        if env::var_os("RECORD_REPLAYS").is_some() {
            fs::write(example.path("replay.yaml"), &recording)?;
        }
        let saved = fs::read_to_string(example.path("replay.yaml"))?;
        assert_eq!(saved, recording, "{}: RECORD_REPLAYS=1 records it again", example.name);
    }
    Ok(())
}

#[test]
fn there_is_one_example_per_policy_and_per_request() -> Result<()> {
    let policies: Vec<Policy> = Policy::ALL.iter().copied().filter(|policy| *policy != Policy::All).collect();
    assert_eq!(policies, EXAMPLES.map(|example| example.policy));

    for entry in fs::read_dir(repository().join("examples"))? {
        let path = entry?.path();
        let is_listed = EXAMPLES.iter().any(|example| path.ends_with(example.name));
        assert_eq!(is_listed, path.join("request.json").exists(), "{}", path.display());
    }
    Ok(())
}
