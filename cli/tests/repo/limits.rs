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

#[test]
fn variables_and_templates_that_multiply_meet_a_limit() {
    let long = "a".repeat(100_000);
    let apps = kustomization("apps", "apps") + &format!("  postBuild: {{substitute: {{A: {long}}}}}\n");
    for text in ["${A//a/${A}}".to_owned(), "${A##*b*}".to_owned(), "${A}".repeat(400)] {
        let repo = Repo::with(flux(files([("clusters/prod/apps.yaml", &apps)])));
        repo.put("apps/it.yaml", &format!("{CLAIM}note: '{text}'")).check().fails("the limit of 32 MiB");
    }
    let set = format!(
        "{{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {{name: a}}, spec: \
        {{generators: [{{list: {{elements: [{{a: {long}}}]}}}}], template: {{metadata: {{name: '{}'}}}}}}}}",
        "{{a}}".repeat(6000)
    );
    Repo::with([("nothing.yaml", NOTHING)]).put("set.yaml", &set).check().fails("the limit of 512 MiB");
}

#[test]
fn aliases_that_multiply_meet_a_limit() {
    let level = |level: usize| format!("a{level}: &a{level} [{}]\n", format!("*a{}, ", level - 1).repeat(9));
    let text = format!("{CLAIM}a0: &a0 x\n{}", (1..6).map(level).collect::<String>());
    Repo::with([("nothing.yaml", NOTHING)]).put("claim.yaml", &text).check().fails("the limit of 1000 times its size");
}
