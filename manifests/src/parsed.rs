//! Reads one document, without regard to any other.

use std::ops::Range;

use statewarden::Object;

use crate::limits;
use crate::objects::{Content, candidates};
use crate::yaml::{AliasBudget, Fault, FaultKind, Tree, is_template_fault};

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
    pub has_list: bool,
}

impl ParsedDocument {
    pub fn of(text: &str, document: usize, range: Range<usize>, namespace: &str, budget: &mut AliasBudget) -> Self {
        let mut parsed = match Tree::parse(text, range.clone(), budget) {
            Ok(tree) => Self::of_tree(&tree, document, namespace),
            Err(fault) => Self { faults: vec![fault], ..Self::default() },
        };
        // A template's first fault is a sign of all the others.
        let may_be_template = |fault: &&mut Fault| matches!(fault.kind, FaultKind::Syntax | FaultKind::Content);
        if let Some(fault) = parsed.faults.first_mut().filter(may_be_template)
            && is_template_fault(text, range, fault.offset)
        {
            *fault = Fault::template(fault.offset);
        }
        parsed
    }

    fn of_tree(tree: &Tree, document: usize, namespace: &str) -> Self {
        let (candidates, has_list) = candidates(tree);
        let mut parsed = Self { has_list, ..Self::default() };
        for candidate in candidates {
            let (node, offset) = (candidate.node.index(), candidate.node.span().start);
            match candidate.content() {
                Ok(Content::Object(object)) => {
                    let names_namespace = !object.namespace().is_empty();
                    let object = object.in_namespace(namespace);
                    parsed.entries.push(ParsedObject { object, names_namespace, document, node, offset });
                }
                Ok(Content::Unidentified) => parsed.unidentified.push(offset),
                Ok(Content::Other) => {}
                Err(fault) if parsed.faults.len() < limits::ERRORS => parsed.faults.push(fault),
                Err(_) => break,
            }
        }
        parsed
    }

    /// Whether its aliases took more than the budget that it was read with.
    pub fn needs_aliases(&self) -> bool {
        self.faults.iter().any(|fault| fault.kind == FaultKind::OverBudget)
    }
}
