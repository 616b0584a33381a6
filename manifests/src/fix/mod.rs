//! Applies the findings' edits to manifest text, changing no other byte.
//!
//! Every change is parsed again and compared with what the edit means, so a mistake here is a refusal.

mod object;
mod refusal;
mod splice;
mod style;

use std::collections::BTreeMap;
use std::ops::Range;

use serde_json::Value;
use statewarden::Finding;

use self::refusal::Refusal;
use crate::objects::candidates;
use crate::parsed::ParsedObject;
use crate::yaml::{Node, Tree};
use crate::{InputError, Manifests, Source};

/// What [`fix`] did and did not do.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Fixes {
    /// The sources that changed.
    pub files: Vec<FixedFile>,
    /// The findings that have edits which could not be made safely, each with the reason.
    pub refused: Vec<InputError>,
}

/// The new text of a source.
#[derive(Debug)]
#[non_exhaustive]
pub struct FixedFile {
    /// Its index in [`Manifests::sources`].
    pub source: usize,
    /// The whole text.
    pub text: String,
    /// How many findings it fixes.
    pub fixed: usize,
}

/// Makes the edits of `findings` in the text of `manifests`, keeping comments, order and line ends.
///
/// A finding's edits are made together or not at all.
pub fn fix(manifests: &Manifests, findings: &[Finding]) -> Fixes {
    let mut by_source: BTreeMap<usize, BTreeMap<usize, Vec<&Finding>>> = BTreeMap::new();
    for finding in findings.iter().filter(|finding| !finding.fix.edits.is_empty()) {
        if let Some(place) = manifests.place(&finding.object) {
            by_source.entry(place.source).or_default().entry(place.entry).or_default().push(finding);
        }
    }
    let mut fixes = Fixes::default();
    for (index, by_entry) in by_source {
        let source = &manifests.sources()[index];
        let targets: Vec<_> =
            by_entry.into_iter().map(|(entry, findings)| Target { entry: &source.entries[entry], findings }).collect();
        let mut fixer = Fixer { source, refused: &mut fixes.refused };
        let documents = targets.chunk_by(|a, b| a.entry.document == b.entry.document);
        let rewrites: Vec<_> = documents.flat_map(|targets| fixer.fix_document(targets)).collect();
        if !rewrites.is_empty()
            && let Some(text) = rewritten(source.text(), 0..source.text().len(), &rewrites)
        {
            let fixed = rewrites.iter().map(|rewrite| rewrite.findings.len()).sum();
            fixes.files.push(FixedFile { source: index, text, fixed });
        }
    }
    fixes
}

/// The findings to fix in one object.
struct Target<'a> {
    entry: &'a ParsedObject,
    findings: Vec<&'a Finding>,
}

/// New text for one object, and the findings that it fixes.
struct Rewrite<'a> {
    entry: &'a ParsedObject,
    findings: Vec<&'a Finding>,
    range: Range<usize>,
    text: String,
}

struct Fixer<'a> {
    source: &'a Source,
    refused: &'a mut Vec<InputError>,
}

impl Fixer<'_> {
    fn fix_document<'j>(&mut self, targets: &[Target<'j>]) -> Vec<Rewrite<'j>> {
        let document = targets[0].entry.document;
        let Some(before) = self.source.tree(document) else { return Vec::new() };
        let rewrites: Vec<_> = targets.iter().filter_map(|target| self.fix_object(&before, target)).collect();
        let after = rewritten(self.source.text(), self.source.documents[document].range.clone(), &rewrites);
        if rewrites.is_empty() || after.is_some_and(|after| differs_only_by(&rewrites, &before, &after)) {
            return rewrites;
        }
        // Each object was right alone, so one of them uses an anchor of another.
        for rewrite in rewrites {
            for finding in rewrite.findings {
                self.refuse(rewrite.entry, finding, Refusal::Shared);
            }
        }
        Vec::new()
    }

    /// Edits the object's own lines, so that the cost does not grow with the `List` around it.
    fn fix_object<'j>(&mut self, tree: &Tree, target: &Target<'j>) -> Option<Rewrite<'j>> {
        let source = self.source.text();
        let node = Node::at(tree, target.entry.node);
        let mut range = node.span();
        if !node.is_flow() {
            range.end = self.source.line(range.end).end;
        }
        let mut text = object::ObjectText::new(self.source, range.clone(), node.is_flow());
        let mut findings = Vec::new();
        for &finding in &target.findings {
            let edited = match self.source.template(target.entry) {
                Some(_) => Err(Refusal::Rendered),
                None => text.edited(&finding.fix.edits),
            };
            match edited {
                Ok(edited) => {
                    text = edited;
                    findings.push(finding);
                }
                Err(refusal) => self.refuse(target.entry, finding, refusal),
            }
        }
        let text = text.into_string();
        (text != source[range.clone()]).then_some(Rewrite { entry: target.entry, findings, range, text })
    }

    fn refuse(&mut self, entry: &ParsedObject, finding: &Finding, refusal: Refusal) {
        let message = format!("[{}] in {} was not fixed: {refusal}", finding.rule.id, finding.object);
        self.refused.push(self.source.error_at(entry.offset, message));
    }
}

/// `text[range]` with `rewrites` made, or `None` if they overlap.
fn rewritten(text: &str, range: Range<usize>, rewrites: &[Rewrite]) -> Option<String> {
    let mut changed = String::with_capacity(range.len());
    let mut copied = range.start;
    for rewrite in rewrites {
        changed.push_str(text.get(copied..rewrite.range.start)?);
        changed.push_str(&rewrite.text);
        copied = rewrite.range.end;
    }
    Some(changed + text.get(copied..range.end)?)
}

/// Whether the document `after` differs from `before` by the edits of `rewrites` and nothing else.
fn differs_only_by(rewrites: &[Rewrite], before: &Tree, after: &str) -> bool {
    let Ok(after) = Tree::parse_all(after) else { return false };
    let ((before, _), (after, _)) = (candidates(before), candidates(&after));
    let rewrites: BTreeMap<_, _> = rewrites.iter().map(|rewrite| (rewrite.entry.node, rewrite)).collect();
    let expected = |node: Node| -> Option<Value> {
        let mut value = node.to_value().ok()?;
        for finding in rewrites.get(&node.index()).iter().flat_map(|rewrite| &rewrite.findings) {
            finding.fix.edits.iter().try_for_each(|edit| object::apply(edit, &mut value)).ok()?;
        }
        Some(value)
    };
    before.len() == after.len()
        && before.iter().zip(after).all(|(old, new)| expected(old.node) == new.node.to_value().ok())
}
