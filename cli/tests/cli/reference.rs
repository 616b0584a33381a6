use statewarden::Rule;

use crate::Folder;

#[test]
fn every_rule_is_listed_once_under_where_it_runs() {
    let listing = Folder::with(&[]).run("rules").stdout;
    let sections: Vec<_> = listing.split("\n\n").collect();
    let [admission, ci, scan] = sections[..] else { panic!("{listing}") };
    let lists = |section: &str, id: &str| section.lines().any(|line| line.split(' ').next() == Some(id));
    assert!(admission.starts_with("At admission") && lists(admission, "claim-terminating"));
    assert!(ci.starts_with("In CI") && lists(ci, "claim-removed") && lists(ci, "server-refuses"));
    assert!(scan.starts_with("Only in `scan`") && lists(scan, "claim-lost"));
    for rule in Rule::all() {
        assert_eq!(lists(admission, rule.id), rule.action.is_some(), "{rule:?}");
        let is_its_row = |line: &&str| line.starts_with(rule.id) && line.ends_with(rule.summary);
        assert_eq!(listing.lines().filter(is_its_row).count(), 1, "{rule:?}");
    }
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
