//! The variables that Argo CD puts into some fields of a source: `newEnv` in `reposerver/repository/repository.go`.

use anyhow::Result;
use serde_json::Value;

use crate::{
    budget::Budget,
    data::{self, Data},
    source::revision,
};

pub(super) struct BuildEnvironment<'a> {
    pub application: &'a Value,
    /// The Application's name, after its namespace if that is not Argo CD's own.
    pub instance_name: String,
    pub source: &'a Value,
    /// For all the sources of the Application.
    pub budget: &'a Budget,
}

impl BuildEnvironment<'_> {
    /// Any variable but Argo CD's own becomes empty.
    pub fn expand(&self, text: &str) -> Result<String> {
        expand(text, self.budget, |name| self.get(name).unwrap_or_default())
    }

    /// Any other variable stays unknown, so that each file which the path may have meant counts as an input.
    pub fn expand_path(&self, path: &str) -> Result<String> {
        expand(path, self.budget, |name| self.get(name).unwrap_or_else(|| data::placeholder(name)))
    }

    fn get(&self, name: &str) -> Option<String> {
        let target = self.source.scalar("targetRevision").unwrap_or_default();
        let is_commit = revision::is_commit(&target);
        let is_chart_version = self.source.text("chart").is_some() && semver::Version::parse(&target).is_ok();
        // The commit that will be deployed is not made yet.
        let revision = |length: usize| match is_commit || is_chart_version {
            true => target.chars().take(length).collect(),
            false => data::placeholder("revision"),
        };
        Some(match name.strip_prefix("ARGOCD_APP_")? {
            "NAME" => self.instance_name.clone(),
            "NAMESPACE" => self.application.scalar("spec.destination.namespace").unwrap_or_default(),
            "PROJECT_NAME" => self.application.text("spec.project").unwrap_or("default").to_owned(),
            "REVISION" => revision(usize::MAX),
            "REVISION_SHORT" => revision(7),
            "REVISION_SHORT_8" => revision(8),
            "SOURCE_PATH" => self.source.scalar("path").unwrap_or_default(),
            "SOURCE_REPO_URL" => self.source.scalar("repoURL").unwrap_or_default(),
            "SOURCE_TARGET_REVISION" => target,
            _ => return None,
        })
    }
}

/// As Go's `os.Expand`, with `$$` for a dollar sign.
fn expand(text: &str, budget: &Budget, value_of: impl Fn(&str) -> String) -> Result<String> {
    let (mut expanded, mut rest) = (String::new(), text);
    let mut may_close = true;
    while let Some((before, after)) = rest.split_once('$') {
        expanded += before;
        let name;
        (name, rest) = if let Some(inner) = after.strip_prefix('{') {
            let closed = if may_close { inner.split_once('}') } else { None };
            may_close = closed.is_some();
            closed.unwrap_or(("", inner))
        } else if after.starts_with(|letter: char| letter.is_ascii_digit() || "*#$@!?-".contains(letter)) {
            after.split_at(1)
        } else {
            match after.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').unwrap_or(after.len()) {
                0 => ("$", after),
                end => after.split_at(end),
            }
        };
        match name {
            "" => {}
            "$" => expanded.push('$'),
            name => {
                let value = value_of(name);
                budget.spend(value.len())?;
                expanded += &value;
            }
        }
    }
    Ok(expanded + rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn variables_are_found_as_go_finds_them() {
        let found = |text| expand(text, &Budget::new("they", 1), |name| format!("<{name}>")).unwrap();
        assert_eq!(found("$A_1-${B}c$$D $12 $ $.${}$"), "<A_1>-<B>c$D <1>2 $ $.$");
        assert_eq!(found("a${b $c"), "ab <c>");
    }

    #[test]
    fn their_values_are_bounded() {
        let error = expand(&"$A".repeat(2000), &Budget::new("they", 1), |_| "a".repeat(1000)).unwrap_err();
        assert_eq!(error.to_string(), "they come to more than the limit of 1 MiB");
    }
}
