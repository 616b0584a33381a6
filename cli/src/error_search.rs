//! Finds the rules that know an error which some other program printed.

use std::cmp::Reverse;

use statewarden::Rule;

/// Whether it is words joined as in an id, at least half of whose runs of three letters are in one rule's.
pub fn resembles_an_id(word: &str) -> bool {
    let letters = Words::of(word).0.concat();
    let runs: Vec<_> = letters.as_bytes().windows(3).collect();
    let is_alike = |rule: &Rule| {
        let id = rule.id.replace('-', "");
        let shared = runs.iter().filter(|run| id.as_bytes().windows(3).any(|own| own == **run)).count();
        shared > 0 && shared * 2 >= runs.len()
    };
    word.contains(['-', '_']) && !word.contains(char::is_whitespace) && Rule::all().any(is_alike)
}

/// A rule that knows an error.
pub struct Fit {
    pub rule: &'static Rule,
    pub is_usual_cause: bool,
    /// How many letters the error shares with the rule's text.
    length: usize,
}

/// The likeliest first. Parts of the rules' texts count only if the error holds none of them whole.
pub fn fits(error: &str) -> Vec<Fit> {
    // A finding of our own names its rule.
    let named = Rule::all().filter(|rule| error.to_ascii_lowercase().contains(&format!("[{}]", rule.id)));
    let mut fits: Vec<_> = named.map(|rule| Fit { rule, is_usual_cause: true, length: 0 }).collect();
    let words = Words::of(error);
    if fits.is_empty() {
        fits = ranked(|text, _| words.holds(text).then(|| Words::of(text).len()));
    }
    if fits.is_empty() {
        let is_reason = |event: &str| event.eq_ignore_ascii_case(error.trim());
        fits = ranked(|text, event| if event.is_some_and(is_reason) { Some(0) } else { words.overlap(text) });
        // An Event's reason, or "permission denied", is a part of many errors that no rule knows.
        if words.0.len() < Words::FEWEST_WORDS {
            fits.iter_mut().for_each(|fit| fit.is_usual_cause = false);
        }
    }
    fits
}

/// `length` measures the match with a text and its Event's reason. Rules that match alike stay in their own order.
fn ranked(length: impl Fn(&str, Option<&str>) -> Option<usize>) -> Vec<Fit> {
    let rank = |fit: &Fit| Reverse((fit.is_usual_cause, fit.length));
    let best_of = |rule: &'static Rule| {
        let fits = rule.error_texts().into_iter().filter_map(|error| {
            Some(Fit { rule, is_usual_cause: error.is_usual_cause, length: length(error.text, error.event)? })
        });
        fits.min_by_key(rank)
    };
    let mut fits: Vec<_> = Rule::all().filter_map(best_of).collect();
    fits.sort_by_key(rank);
    fits
}

/// Lower-case letters and digits alone, as shells, logs and terminals change the quotes, the escapes and the wrapping.
struct Words(Vec<String>);

impl Words {
    /// Less than this, such as "not found", says nothing.
    const FEWEST_LETTERS: usize = 9;
    /// Fewer than these do not tell one error from another.
    const FEWEST_WORDS: usize = 4;

    fn of(text: &str) -> Self {
        let text = text.replace("\\n", " ").replace("\\t", " ").to_ascii_lowercase();
        let words = text.split_whitespace().map(|word| word.replace(|c: char| !c.is_ascii_alphanumeric(), ""));
        Self(words.filter(|word| !word.is_empty()).collect())
    }

    fn len(&self) -> usize {
        self.0.iter().map(String::len).sum()
    }

    /// Whether the parts of a rule's text are all here, in order.
    fn holds(&self, text: &str) -> bool {
        let letters = self.0.concat();
        let ends = self.0.iter().scan(0, |end, word| {
            *end += word.len();
            Some(*end)
        });
        let word_ends: Vec<_> = ends.collect();
        let word_at = |offset: usize| word_ends.partition_point(|end| *end <= offset);
        // Where the parts so far may end, and whether only a name may come before the next.
        let (mut ends, mut is_name) = (vec![0], false);
        for part in text.split('…') {
            let wanted = Self::of(part).0.concat();
            let follows = |start: usize| {
                let last_end = ends[..ends.partition_point(|end| *end <= start)].last();
                last_end.is_some_and(|end| !is_name || word_at(start) <= word_at(end - 1) + 2)
            };
            let starts = letters.match_indices(&wanted).map(|(start, _)| start).filter(|start| follows(*start));
            (ends, is_name) = (starts.map(|start| start + wanted.len()).collect(), part.ends_with('"'));
        }
        !ends.is_empty()
    }

    /// How many letters match, if this is a part of a rule's text, or begins with its end, or ends with its beginning.
    fn overlap(&self, text: &str) -> Option<usize> {
        let text = Self::of(text).0;
        let letters = self.0.concat();
        let is_inside = (0..text.len()).any(|first| text[first..].concat().starts_with(&letters));
        if is_inside && letters.len() >= Self::FEWEST_LETTERS {
            return Some(letters.len());
        }
        (Self::FEWEST_WORDS..text.len()).rev().find_map(|count| {
            let (head, tail) = (text[..count].concat(), text[text.len() - count..].concat());
            if letters.ends_with(&head) { Some(head.len()) } else { letters.starts_with(&tail).then_some(tail.len()) }
        })
    }
}
