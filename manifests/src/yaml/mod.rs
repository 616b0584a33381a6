//! YAML and JSON as Kubernetes reads them, with positions.

mod data;
mod documents;
mod event;
mod fault;
mod granit;
mod libyaml;
mod node;
mod parse;
pub(crate) mod scalar;
pub(crate) mod slips;
mod template;
mod tree;

pub(crate) use documents::{DocumentSpan, documents};
pub(crate) use fault::{Fault, FaultKind};
pub(crate) use node::{Member, Node};
pub(crate) use parse::AliasBudget;
pub(crate) use template::is_template_fault;
pub(crate) use tree::Tree;
