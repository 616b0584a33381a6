//! What each rule says about itself.

use statewarden::{Policy, Rule};

#[test]
fn every_rule_has_cases_wherever_it_runs() {
    let (requests, upgrades) = (statewarden_cases::all(), statewarden_cases::upgrades());
    for rule in Rule::all() {
        let is_its_own = |id: &str, policy: &str| id == rule.id && policy == rule.policy.name();
        let has_requests = requests.iter().any(|case| is_its_own(&case.rule, &case.policy));
        let has_upgrades = upgrades.iter().any(|case| is_its_own(&case.rule, &case.policy));
        assert_eq!((has_requests, has_upgrades), (rule.action.is_some(), rule.severity.is_some()), "{rule:?}");
    }
}

#[test]
fn every_rule_is_documented_and_may_get_what_it_lists() {
    for rule in Rule::all() {
        let texts = [rule.id, rule.summary, rule.explanation, rule.remedy, rule.leaves_alone];
        assert!(texts.iter().all(|text| !text.is_empty()), "{rule:?}");
        assert!(rule.lists.iter().all(|kind| rule.reads.contains(kind)), "{rule:?}");
    }
}

#[test]
fn data_is_lost_by_hooks_by_a_wrong_place_and_by_whatever_claim_protection_finds() {
    for rule in Rule::all() {
        let others = ["hook-claim-recreated", "data-location-changed", "data-not-persisted"];
        let loses_data =
            (rule.policy.name() == "claim-protection" && rule.id != "not-checked") || others.contains(&rule.id);
        assert_eq!(rule.loses_data, loses_data, "{rule:?}");
    }
}

#[test]
fn the_manual_uses_kubernetes_words() {
    let pages = Rule::all().flat_map(|rule| [rule.summary, rule.explanation, rule.remedy, rule.leaves_alone]);
    for text in pages.chain(Policy::ALL.iter().map(|policy| policy.summary())) {
        assert!(!says_bare_claim(text) && !words(text).any(|word| word == "frozen"), "{text}");
    }
}

/// Whether it has the word "claim" other than in "volume claim template".
pub fn says_bare_claim(text: &str) -> bool {
    words(&text.replace("olume claim template", "")).any(|word| word == "claim" || word == "claims")
}

/// A rule's id is one word.
fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphanumeric() && c != '-').map(str::to_lowercase)
}
