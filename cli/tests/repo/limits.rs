//! A few small files can stand for any amount of work.

use crate::{Repo, samples::*};

#[test]
fn chart_dependencies_that_fan_out_meet_a_limit() {
    let repo = Repo::with([("nothing.yaml", NOTHING)]);
    for level in 0..7 {
        let dependency = |number| format!("{{name: d{number}, repository: 'file://../c{}'}}", level + 1);
        let dependencies: Vec<_> = (0..if level < 6 { 30 } else { 0 }).map(dependency).collect();
        let description =
            format!("{{apiVersion: v2, name: c, version: 1.0.0, dependencies: [{}]}}", dependencies.join(", "));
        repo.write(&format!("c{level}/Chart.yaml"), &description);
    }
    repo.check().fails("the limit of 500 charts");
}

#[test]
fn nested_links_meet_a_limit() {
    let repo = Repo::with(flux(files([("level9/README.md", "")])));
    for (level, number) in (0..9).flat_map(|level| (0..9).map(move |number| (level, number))) {
        repo.link(&format!("level{level}/{number}"), &format!("../level{}", level + 1));
    }
    repo.commit().link("apps/all", "../level0").check().fails("the limit of 200000 files");
}

#[test]
#[cfg(target_os = "linux")]
fn a_template_that_takes_all_memory_meets_a_limit() {
    let repo = Repo::with(chart("db", "1.0.0", "16.4"));
    repo.put("db/templates/large.yaml", "{{ repeat 4000000000 \"a\" | len }}")
        .check()
        .fails("the limit of 2048 MiB of memory");
}
