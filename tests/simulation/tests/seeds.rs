//! Tells many stories. `STATEWARDEN_SEEDS=FIRST..END` picks others.

use std::collections::BTreeMap;
use std::env;
use std::ops::Range;

use rayon::prelude::*;
use statewarden_simulation::{Ending, tell};

/// Most of a story is allocation.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn seeds() -> Range<u64> {
    let Ok(chosen) = env::var("STATEWARDEN_SEEDS") else { return 0..3000 };
    let range = chosen.split_once("..").and_then(|(first, end)| Some(first.parse().ok()?..end.parse().ok()?));
    range.expect("STATEWARDEN_SEEDS is a range such as 0..1000")
}

#[test]
fn no_story_loses_data_or_leaves_a_replica_without_it() {
    // Of each kind of fault only the first is kept, as a million stories would not fit in memory.
    let tell = |seed| tell(seed, None).map_err(|error| error.root_cause().to_string().split(':').take(1).collect());
    let outcomes: Vec<(u64, Result<Ending, String>)> = seeds().into_par_iter().map(|seed| (seed, tell(seed))).collect();
    let mut tally = BTreeMap::new();
    for (seed, outcome) in outcomes {
        tally.entry(outcome).or_insert((0, seed)).0 += 1;
    }
    for (outcome, (count, first)) in &tally {
        println!("{count:8} {outcome:?}, from seed {first}");
    }
    let faults = tally.iter().filter(|(outcome, _)| outcome.is_err());
    let stories: Vec<_> = faults.filter_map(|(_, (_, seed))| statewarden_simulation::tell(*seed, None).err()).collect();
    assert!(stories.is_empty(), "{}", stories.iter().map(|story| format!("{story:#}\n\n")).collect::<String>());
    assert!(seeds().count() < 100 || tally.len() == 4, "some ending is never reached");
}
