//! Finds the actions of a Go template, and the words in them.

use std::sync::LazyLock;

use regex::{Captures, Regex};

const STRING: &str = r#""(?:\\.|[^"\\\n])*"|`[^`]*`"#;

/// Each has what stands between the delimiters for its first group.
pub(crate) static IN_BRACES: LazyLock<Regex> = LazyLock::new(|| between(r"\{\{", r"\}\}"));
pub(crate) static IN_ANGLES: LazyLock<Regex> = LazyLock::new(|| between("<<", ">>"));

static TOKEN: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"(?s)/\*.*?\*/|{STRING}|[.$\w]+|\s+|.")));

fn between(open: &str, close: &str) -> Regex {
    pattern(&format!(r"(?s){open}((?:/\*.*?\*/|{STRING}|.)*?){close}"))
}

/// For an expression that is a part of the program.
pub(crate) fn pattern(expression: &str) -> Regex {
    Regex::new(expression).expect("it is valid")
}

/// The comments, strings, words, runs of spaces and other characters of an action. `.a.b` is one word.
pub(crate) fn tokens(action: &str) -> impl Iterator<Item = &str> {
    TOKEN.find_iter(action).map(|token| token.as_str())
}

/// What stands between each pair of braces.
pub(crate) fn all(text: &str) -> impl Iterator<Item = &str> {
    IN_BRACES.find_iter(text).map(|action| &action.as_str()[2..action.len() - 2])
}

pub(crate) fn rewrite(text: &str, rewrite: impl Fn(&str) -> String) -> String {
    IN_BRACES.replace_all(text, |action: &Captures| format!("{{{{{}}}}}", rewrite(&action[1]))).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_and_comments_hide_what_is_in_them() {
        let text = "a {{ f \"}}\" }} {{/* \" }} */}} exec {{`{{ g }}`}}";
        assert_eq!(Vec::from_iter(all(text)), [" f \"}}\" ", "/* \" }} */", "`{{ g }}`"]);
        assert_eq!(Vec::from_iter(tokens("f(.a.b) \"x y\"")), ["f", "(", ".a.b", ")", " ", "\"x y\""]);
    }
}
