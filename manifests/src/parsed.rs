//! Reads one document, without regard to any other.

use statewarden::Object;

use crate::lookalike::Lookalike;
use crate::objects::{Content, candidates};
use crate::yaml::slips::{self, Reading};
use crate::yaml::{AliasBudget, DocumentSpan, Fault, FaultKind, Tree, is_template_fault};
use crate::{limits, repeats};

/// An object and enough to find it again. Positions are not kept: few objects ever need them.
#[derive(Debug)]
pub(crate) struct ParsedObject {
    pub object: Object,
    /// Whether the text gives it a namespace.
    pub names_namespace: bool,
    pub document: usize,
    pub node: usize,
    pub offset: usize,
}

/// What one document holds.
#[derive(Default)]
pub(crate) struct ParsedDocument {
    pub entries: Vec<ParsedObject>,
    /// Where objects start whose kind or name is encrypted or a variable.
    pub unidentified: Vec<usize>,
    pub faults: Vec<Fault>,
    /// What is read as kubectl reads it, and is not what was meant.
    pub warnings: Vec<Fault>,
    pub has_list: bool,
    pub lookalike: Option<Lookalike>,
}

impl ParsedDocument {
    pub fn of(text: &str, document: usize, span: &DocumentSpan, namespace: &str, budget: &mut AliasBudget) -> Self {
        let (range, budget_before) = (span.range.clone(), *budget);
        let read = |text: &str, range, budget: &mut AliasBudget| match Tree::parse(text, range, budget) {
            Ok(tree) => Self::of_tree(text, &tree, document, namespace, span.template.is_some()),
            Err(fault) => Self { faults: vec![fault], ..Self::default() },
        };
        let read_again = |mended: &str| read(mended, 0..mended.len(), &mut { budget_before });
        let mut parsed = read(text, range.clone(), budget);

        if let Some(fault) = parsed.faults.first_mut() {
            let reading = |mended: &str| match read_again(mended).faults.first() {
                Some(fault) => Reading::FailsAt(fault.offset),
                None => Reading::Sound,
            };
            // A template's first fault is a sign of all the others.
            if matches!(fault.kind, FaultKind::Syntax | FaultKind::Content)
                && is_template_fault(text, range.clone(), fault.offset)
            {
                *fault = Fault::template(fault.offset);
            } else if let Some(cause) = slips::cause_of(fault, text, range, reading) {
                *fault = cause;
            }
        } else if !parsed.has_manifests() && text[range.clone()].contains("apiVersion") {
            // Slips can leave valid YAML that is no object.
            let reading = |mended: &str| match read_again(mended).has_manifests() {
                true => Reading::Sound,
                false => Reading::FailsAt(0),
            };
            parsed.faults.extend(slips::cause_of(&Fault::new(range.start, ""), text, range, reading));
        }
        parsed
    }

    /// What Helm has rendered is no template, whatever is left in it.
    fn of_tree(text: &str, tree: &Tree, document: usize, namespace: &str, is_rendered: bool) -> Self {
        let (candidates, has_list) = candidates(tree);
        let mut parsed = Self { has_list, warnings: repeats::in_document(text, tree), ..Self::default() };
        for candidate in candidates {
            let (node, offset) = (candidate.node.index(), candidate.node.span().start);
            match candidate.content() {
                Ok(Content::Object(object)) => {
                    let may_be_template = !is_rendered && candidate.node.may_mention(&["{{"]) && !object.is_stored();
                    if may_be_template && let Some(field) = object.unrendered_field() {
                        parsed.faults.push(Fault::template(candidate.node.offset_of(&field)));
                        break;
                    }
                    let names_namespace = !object.namespace().is_empty();
                    let object = object.in_namespace(namespace);
                    parsed.entries.push(ParsedObject { object, names_namespace, document, node, offset });
                }
                Ok(Content::Unidentified) => parsed.unidentified.push(offset),
                Ok(Content::Other) => parsed.lookalike = parsed.lookalike.or_else(|| Lookalike::of(candidate.node)),
                Err(fault) if parsed.faults.len() < limits::ERRORS => parsed.faults.push(fault),
                Err(_) => break,
            }
        }
        parsed
    }

    fn has_manifests(&self) -> bool {
        !self.entries.is_empty() || !self.unidentified.is_empty() || self.has_list
    }

    /// Whether its aliases took more than the budget that it was read with.
    pub fn needs_aliases(&self) -> bool {
        self.faults.iter().any(|fault| fault.kind == FaultKind::OverBudget)
    }
}
