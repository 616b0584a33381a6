//! Prints steps as `kubectl` commands.

use super::step::{FixAction, FixStep};
use crate::{
    Kind,
    deployer::helm::{OWNERSHIP, Ownership},
    model::Json,
};

/// Stands in for commands that would reach other objects than those meant.
pub const NO_COMMAND: &str = "# No command is shown, as a name in it would be read as a flag or as another argument.";

/// Whether a program reads `word` as one name. Quotes only keep it from the shell.
///
/// To kubectl `-a` is a flag, `a/b` a kind and a name, `a,b` a list, and `a=b` and `a-` are edits of a label.
pub fn is_one_name(word: &str) -> bool {
    !word.is_empty() && !word.starts_with('-') && !word.ends_with('-') && !word.contains(['/', ',', '=', '\0'])
}

/// Whether kubectl would read each name in a step's commands as that name.
pub(super) fn can_print(step: &FixStep) -> bool {
    let has_plain_keys = match &step.action {
        FixAction::RelabelPod { labels } => labels.entries().all(|(key, _)| key.splitn(2, '/').all(is_one_name)),
        _ => true,
    };
    has_plain_keys && is_one_name(&step.name) && (step.namespace.is_empty() || is_one_name(&step.namespace))
}

pub(super) fn commands(step: &FixStep) -> Vec<String> {
    let command = |verb: &str, arguments: &str| format!("{} {arguments}", subject(step, verb));
    match &step.action {
        FixAction::GrowClaim(_)
        | FixAction::AllowExpansion
        | FixAction::RetainVolume
        | FixAction::RetainClaims { .. }
        | FixAction::ReplaceStrategy => {
            let patch = step.action.merge_patch().unwrap_or_default();
            vec![command("patch", &format!("--type=merge -p {}", json(&patch)))]
        }
        FixAction::Keep { marker, overwrites } => {
            let manager = marker.manager.map(|manager| format!(" --field-manager={manager}")).unwrap_or_default();
            let overwrite = if *overwrites { " --overwrite" } else { "" };
            vec![command("annotate", &format!("{}={}{manager}{overwrite}", marker.key, marker.value))]
        }
        FixAction::Unhook { annotations } => vec![command("annotate", &format!("{}-", annotations.join("- ")))],
        FixAction::HandOver { release } => {
            let release = release.as_deref().map_or_else(|| r#""${RELEASE:?}""#.to_owned(), quoted);
            let namespace = quoted(&step.namespace);
            let Ownership { release_key, namespace_key, label: (key, value) } = OWNERSHIP;
            vec![
                command("annotate", &format!("--overwrite {release_key}={release} {namespace_key}={namespace}")),
                command("label", &format!("--overwrite {key}={value}")),
            ]
        }
        FixAction::OrphanSet => vec![command("delete", "--cascade=orphan")],
        FixAction::RelabelPod { labels } => vec![command("label", &format!("--overwrite {}", assignments(labels)))],
        FixAction::Delete => vec![subject(step, "delete")],
        // kubectl can take the successor for the old pod, and wait for ever: kubernetes/kubernetes#135562.
        FixAction::ReplacePod => vec![command("delete", "--wait=false")],
        FixAction::RemoveVolume { patch, .. } => vec![command("patch", &format!("-p {}", json(patch)))],
    }
}

/// `kubectl -n NAMESPACE VERB RESOURCE NAME`
fn subject(step: &FixStep, verb: &str) -> String {
    let scope = if step.namespace.is_empty() { String::new() } else { format!(" -n {}", quoted(&step.namespace)) };
    let resource = match step.kind {
        Kind::Claim => "pvc".to_owned(),
        Kind::Volume => "pv".to_owned(),
        kind => kind.name().to_ascii_lowercase(),
    };
    format!("kubectl{scope} {verb} {resource} {}", quoted(&step.name))
}

fn assignments(labels: &Json) -> String {
    let assignment = |(key, value): (&str, &Json)| match value.scalar() {
        Some(value) => format!("{}={}", quoted(key), quoted(&value)),
        None => format!("{}-", quoted(key)),
    };
    labels.entries().map(assignment).collect::<Vec<_>>().join(" ")
}

/// A word of a shell command. Only a NUL cannot be quoted, and no real name holds one.
pub fn quoted(word: &str) -> String {
    shlex::try_quote(word).map_or_else(|_| "''".to_owned(), Into::into)
}

/// Always in single quotes, where `quoted` would escape each double one.
fn json(patch: &Json) -> String {
    format!("'{}'", patch.to_value().to_string().replace('\'', r"'\''"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::Plan;

    #[test]
    fn a_plan_with_a_word_that_kubectl_would_misread_has_no_commands() {
        let relabel = |key| FixAction::RelabelPod { labels: Json::map([(key, "db".into())]) };
        let commands = |namespace, name, key| {
            Plan::from_iter([FixStep::retain_volume("pv-1"), FixStep::new(Kind::Pod, namespace, name, relabel(key))])
                .commands()
        };
        for word in ["--all", "-A", "pvc/a/b", "a,b", "a=b", "a-", "a\0"] {
            for commands in
                [commands(word, "db-0", "app"), commands("shop", word, "app"), commands("shop", "db-0", word)]
            {
                assert_eq!(commands, [NO_COMMAND], "{word}");
            }
        }
        assert_eq!(commands("shop", "pvc/data", "app"), [NO_COMMAND]);
        assert_eq!(
            commands("shop", "db-0", "example.com/app")[1],
            "kubectl -n shop label pod db-0 --overwrite example.com/app=db"
        );
    }

    #[test]
    fn a_releases_name_is_only_ever_a_value() {
        let step = FixStep::new(Kind::Claim, "shop", "data", FixAction::HandOver { release: Some("--all a=b".into()) });
        let words = shlex::split(&commands(&step)[0]).unwrap();
        assert_eq!(words[7..], ["meta.helm.sh/release-name=--all a=b", "meta.helm.sh/release-namespace=shop"]);
    }

    #[test]
    fn text_from_a_manifest_stays_one_word_of_a_command() {
        let name = "a'; rm -rf $HOME #";
        let patch = Json::map([("name", name.into())]);
        let step =
            FixStep::new(Kind::Job, "x y", name, FixAction::RemoveVolume { volume: name.into(), patch: patch.clone() });
        let words = shlex::split(&commands(&step)[0]).unwrap();
        assert_eq!(words, ["kubectl", "-n", "x y", "patch", "job", name, "-p", &patch.to_value().to_string()]);
    }
}
