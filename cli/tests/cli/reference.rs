use statewarden::Rule;

use crate::Folder;

#[test]
fn every_rule_is_listed_and_explained() {
    let folder = Folder::with(&[]);
    let listing = folder.run("rules").stdout;
    for (rule, line) in Rule::all().zip(listing.lines().skip(1)) {
        assert!(line.starts_with(rule.id) && line.ends_with(rule.summary), "{line}");
        let explanation = folder.run(&format!("explain [{}]", rule.id)).stdout;
        assert!(explanation.starts_with(rule.id) && explanation.contains("\nWhat to do\n"), "{explanation}");
    }
    assert_eq!(listing.lines().count(), Rule::all().count() + 1);
}

#[test]
fn a_misspelt_rule_gets_a_suggestion() {
    Folder::with(&[]).run("explain rwo-replica").assert_could_not_run("did you mean `rwo-replicas`?");
}

#[test]
fn completions_know_the_flags_and_rules() {
    let script = Folder::with(&[]).run("completions zsh").stdout;
    assert!(["--kube-version", "rwo-replicas", "hook-claims"].iter().all(|word| script.contains(word)), "{script}");
}

#[test]
fn the_manual_has_every_flag() {
    let (cli, migrate) = (include_str!("../../../docs/cli.md"), include_str!("../../../docs/migrate.md"));
    for (command, manual, known) in [
        ("check", cli, "--with"),
        ("eval", cli, "--with"),
        ("migrate", migrate, "--resume"),
        ("migrate helm", migrate, "--resume"),
    ] {
        let help = Folder::with(&[]).run(&format!("{command} -h")).stdout;
        let flags: Vec<_> =
            help.split_whitespace().filter(|word| word.starts_with("--") && *word != "--help").collect();
        assert!(flags.contains(&known) && flags.contains(&"--config"), "{command}: {flags:?}");
        for flag in flags {
            assert!(manual.contains(&format!("`{flag}")), "the page on {command} lacks {flag}");
        }
    }
}
