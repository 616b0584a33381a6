//! One file or stream, and the objects in it.

use std::ops::{ControlFlow, Range};
use std::sync::OnceLock;

use rayon::prelude::*;
use statewarden::Object;

use crate::lines::LineIndex;
use crate::lookalike::Lookalike;
use crate::parsed::{ParsedDocument, ParsedObject};
use crate::yaml::{AliasBudget, DocumentSpan, FaultKind, Tree, documents};
use crate::{InputError, limits};

/// How many documents are read at once. A limit is noticed between batches.
const BATCH: usize = 2048;

/// The text of a file or stream and the Kubernetes objects in it.
///
/// Reading never fails as a whole: a broken document is one of the [`errors`](Self::errors), and the others still
/// give their objects.
#[derive(Debug)]
pub struct Source {
    name: String,
    text: String,
    lines: OnceLock<LineIndex>,
    pub(crate) documents: Vec<DocumentSpan>,
    pub(crate) entries: Vec<ParsedObject>,
    errors: Vec<InputError>,
    pub(crate) warnings: Vec<InputError>,
    /// Where objects start whose kind or name is encrypted.
    unidentified: Vec<usize>,
    has_list: bool,
    is_template: bool,
    lookalike: Option<Lookalike>,
}

impl Source {
    /// Reads YAML or JSON. `name` appears in messages, and `namespace` is for the objects that name none.
    pub fn parse(name: impl Into<String>, text: impl Into<String>, namespace: &str) -> Self {
        let mut source = Self {
            name: name.into(),
            text: text.into(),
            lines: OnceLock::new(),
            documents: Vec::new(),
            entries: Vec::new(),
            errors: Vec::new(),
            warnings: Vec::new(),
            unidentified: Vec::new(),
            has_list: false,
            is_template: false,
            lookalike: None,
        };
        if source.text.len() > limits::SOURCE_BYTES {
            source.errors.push(InputError::too_large(&source.name));
        } else {
            source.documents = documents(&source.text);
            source.read_documents(namespace);
        }
        source
    }

    fn read_documents(&mut self, namespace: &str) {
        let mut budget = AliasBudget::for_text(&self.text);
        let numbers: Vec<_> = (0..self.documents.len()).collect();
        for batch in numbers.chunks(BATCH) {
            let without_aliases =
                |&document: &usize| self.read_document(document, namespace, &mut { AliasBudget::NONE });
            let results: Vec<_> = batch.par_iter().map(without_aliases).collect();
            for (&document, mut parsed) in batch.iter().zip(results) {
                // Documents with aliases share a budget, so they are read in order.
                if parsed.needs_aliases() {
                    parsed = self.read_document(document, namespace, &mut budget);
                }
                if self.add(parsed).is_break() {
                    return;
                }
            }
        }
    }

    fn read_document(&self, document: usize, namespace: &str, budget: &mut AliasBudget) -> ParsedDocument {
        ParsedDocument::of(&self.text, document, &self.documents[document], namespace, budget)
    }

    fn add(&mut self, parsed: ParsedDocument) -> ControlFlow<()> {
        self.has_list |= parsed.has_list;
        self.entries.extend(parsed.entries);
        self.unidentified.extend(parsed.unidentified);
        self.lookalike = self.lookalike.or(parsed.lookalike);
        for warning in parsed.warnings {
            self.warnings.push(self.error_at(warning.offset, warning.cause));
        }
        for fault in parsed.faults {
            self.is_template |= fault.kind == FaultKind::Template;
            self.errors.push(self.error_at(fault.offset, fault.cause));
            if !matches!(fault.kind, FaultKind::Syntax | FaultKind::Content) || self.errors.len() == limits::ERRORS {
                return ControlFlow::Break(());
            }
        }
        ControlFlow::Continue(())
    }

    /// The name given to [`parse`](Self::parse).
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The text given to [`parse`](Self::parse).
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The objects in the order written, with lists flattened.
    pub fn objects(&self) -> impl ExactSizeIterator<Item = &Object> {
        self.entries.iter().map(|entry| &entry.object)
    }

    /// What could not be read.
    pub fn errors(&self) -> &[InputError] {
        &self.errors
    }

    /// Whether the text holds an object or a `List`. An empty `List` says that nothing exists, where an empty text
    /// more likely means that the command which was to write it failed.
    pub fn has_manifests(&self) -> bool {
        !self.entries.is_empty() || !self.unidentified.is_empty() || self.has_list
    }

    /// Whether this is YAML for some other purpose, such as a values file or an unrendered template, and not a
    /// manifest with a mistake in it.
    pub fn is_other_yaml(&self) -> bool {
        // The mistake may be in one of these words.
        let resembles_manifest =
            || ["apiVersion", "kind", "metadata"].iter().filter(|word| self.text.contains(**word)).count() > 1;
        self.is_template || (!self.has_manifests() && (self.errors.is_empty() || !resembles_manifest()))
    }

    /// What a text without manifests is instead, such as a chart's values, and what to check in its place.
    #[doc(hidden)]
    pub fn lookalike(&self) -> Option<String> {
        self.lookalike.map(Lookalike::describe)
    }

    /// The error for a text that should have manifests, and has none.
    #[doc(hidden)]
    pub fn no_manifests(&self) -> InputError {
        let cause = self.lookalike().map(|cause| format!(": {cause}")).unwrap_or_default();
        InputError::new(&self.name, format!("no Kubernetes objects{cause}"))
    }

    /// Whether this is a Go template, which its last error then says.
    #[doc(hidden)]
    pub fn is_template(&self) -> bool {
        self.is_template
    }

    /// A sentence on the objects that could not even be named, if there are any.
    pub(crate) fn note(&self) -> Option<String> {
        let what = match self.unidentified.len() {
            1 => "this object was not checked, as its kind or name is".to_owned(),
            count => format!("{count} objects from here on were not checked, as their kinds or names are"),
        };
        let message = format!("{what} encrypted or a variable; `statewarden repo` fills in Flux's variables");
        Some(self.error_at(*self.unidentified.first()?, message).to_string())
    }

    /// Parses a document again.
    pub(crate) fn tree(&self, document: usize) -> Option<Tree<'_>> {
        Tree::parse(&self.text, self.documents[document].range.clone(), &mut AliasBudget::for_text(&self.text)).ok()
    }

    /// The Helm template that rendered an object.
    pub(crate) fn template(&self, entry: &ParsedObject) -> Option<&str> {
        self.documents[entry.document].template.clone().map(|range| &self.text[range])
    }

    pub(crate) fn position(&self, offset: usize) -> (usize, usize) {
        self.lines().position(&self.text, offset)
    }

    /// The line that holds `offset`, without its line end.
    pub(crate) fn line(&self, offset: usize) -> Range<usize> {
        self.lines().around(&self.text, offset)
    }

    fn lines(&self) -> &LineIndex {
        self.lines.get_or_init(|| LineIndex::new(&self.text))
    }

    pub(crate) fn error_at(&self, offset: usize, message: String) -> InputError {
        InputError::new(&self.name, message).at(self.position(offset))
    }
}
