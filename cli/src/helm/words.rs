//! A Helm command line. Only a few flags matter here, and the rest pass through, so that any release of Helm works.

use anyhow::{Context, Result};

#[derive(Clone, Debug)]
pub struct Words(Vec<String>);

impl Words {
    /// Leaves out `--`, which people write before another program's flags and after which Helm would read none.
    pub fn new(words: &[String]) -> Self {
        Self(words.iter().filter(|word| *word != "--").cloned().collect())
    }

    pub fn as_slice(&self) -> &[String] {
        &self.0
    }

    /// Removes every `--name` and `--name=VALUE`, and says whether the last one was on.
    pub fn take_switch(&mut self, name: &str) -> bool {
        let taken = self.0.extract_if(.., |word| word == name || attached_value(word, name).is_some());
        taken.last().is_some_and(|word| attached_value(&word, name).is_none_or(is_true))
    }

    pub fn has_any_switch(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.clone().take_switch(name))
    }

    /// Removes a flag under each of its names, and returns its values in order.
    pub fn take_values(&mut self, names: &[&str]) -> Result<Vec<String>> {
        let mut values = Vec::new();
        let mut words = std::mem::take(&mut self.0).into_iter();
        while let Some(word) = words.next() {
            if names.contains(&word.as_str()) {
                values.push(words.next().with_context(|| format!("{word} needs a value"))?);
            } else if let Some(value) = names.iter().find_map(|name| attached_value(&word, name)) {
                values.push(value.to_owned());
            } else {
                self.0.push(word);
            }
        }
        Ok(values)
    }

    /// Removes this program's own switches and flags, and returns them for clap. Of a repeated flag the last counts.
    pub fn take_own(&mut self, switches: &[&str], flags: &[&str]) -> Result<Vec<String>> {
        let mut own: Vec<_> =
            switches.iter().filter(|switch| self.take_switch(switch)).map(ToString::to_string).collect();
        for flag in flags {
            own.extend(self.take_values(&[flag])?.pop().map(|value| format!("{flag}={value}")));
        }
        Ok(own)
    }

    /// The words that Helm would accept as a release's name.
    pub fn possible_release_names(&self) -> Vec<String> {
        let is_name = |word: &&String| {
            word.starts_with(|c: char| c.is_ascii_alphanumeric())
                && word.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || "-.".contains(c))
        };
        self.0.iter().filter(is_name).cloned().collect()
    }

    /// Whether Helm is given standard input or a pipe, which a second run would find empty.
    pub fn names_a_stream(&self) -> bool {
        let mut values = self.0.iter().flat_map(|word| word.split(['=', ',']));
        values.any(|value| matches!(value, "-" | "-f-") || value.starts_with("/dev/") || value.starts_with("/proc/"))
    }
}

/// The value in `--name=VALUE`, `-n=VALUE` or `-nVALUE`.
fn attached_value<'a>(word: &'a str, name: &str) -> Option<&'a str> {
    let rest = word.strip_prefix(name).filter(|rest| !rest.is_empty())?;
    rest.strip_prefix('=').or((!name.starts_with("--")).then_some(rest))
}

/// Go's spellings.
pub fn is_true(value: &str) -> bool {
    matches!(value, "1" | "t" | "T" | "true" | "True" | "TRUE")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(line: &str) -> Words {
        Words::new(&line.split(' ').map(str::to_owned).collect::<Vec<_>>())
    }

    #[test]
    fn takes_a_value_in_every_spelling() {
        let mut line = words("-n a app -nb -n=c chart --namespace d -- --namespace=e --namespaces=f --no-hooks");
        assert_eq!(line.take_values(&["--namespace", "-n"]).unwrap(), ["a", "b", "c", "d", "e"]);
        assert_eq!(line.as_slice(), ["app", "chart", "--namespaces=f", "--no-hooks"]);
    }

    #[test]
    fn a_missing_value_is_an_error() {
        assert_eq!(words("app chart -n").take_values(&["-n"]).unwrap_err().to_string(), "-n needs a value");
    }

    #[test]
    fn the_last_switch_counts_and_none_is_left() {
        for (given, is_on) in [("--no-hooks=false --no-hooks", true), ("--no-hooks --no-hooks=0", false)] {
            let mut line = words(&format!("app {given} chart"));
            assert_eq!(line.take_switch("--no-hooks"), is_on);
            assert_eq!(line.as_slice(), ["app", "chart"]);
        }
    }

    #[test]
    fn knows_which_values_can_be_read_only_once() {
        for flags in ["-f -", "-f-", "--values=a.yaml,-", "-f /dev/fd/63", "--set-file key=/dev/stdin"] {
            assert!(words(flags).names_a_stream(), "{flags}");
        }
        assert!(!words("app ./chart -f envs/dev/values.yaml --set a=-1").names_a_stream());
    }
}
