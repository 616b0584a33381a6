//! Reads the looser YAML of libyaml, of which Kubernetes' parser is a port.

#![allow(unsafe_code, reason = "the crate keeps libyaml's C interface, and its safe port panics on valid input")]

use std::collections::HashMap;
use std::ffi::CStr;
use std::mem::MaybeUninit;
use std::ops::Range;

use libyaml_rs as sys;

use super::event::{Anchor, Event, Receiver, Scalar, is_typed};
use super::fault::{Fault, NO_ANCHOR};

pub(super) fn parse<'a>(text: &'a str, range: Range<usize>, receiver: &mut impl Receiver<'a>) -> Result<(), Fault> {
    let mut parser = Parser::new(&text[range.clone()], range.start);
    let mut anchors = Anchors::default();
    loop {
        let parsed = parser.next()?;
        if parsed.0.type_ == sys::YAML_STREAM_END_EVENT {
            return Ok(());
        }
        let span = parser.offset(parsed.0.start_mark.index)..parser.offset(parsed.0.end_mark.index);
        if let Some(event) = parsed.to_event(&mut anchors, span.start)? {
            receiver.add(event, without_properties(text, span))?;
        }
    }
}

/// libyaml counts a node's anchor and tag as part of it.
fn without_properties(text: &str, span: Range<usize>) -> Range<usize> {
    let mut rest = &text[span.clone()];
    while rest.starts_with(['&', '!']) {
        rest = rest.trim_start_matches(|letter: char| !letter.is_ascii_whitespace()).trim_ascii_start();
    }
    span.end - rest.len()..span.end
}

#[derive(Default)]
struct Anchors(HashMap<String, Anchor>);

impl Anchors {
    fn define(&mut self, name: Option<String>) -> Option<Anchor> {
        let next = self.0.len();
        Some(*self.0.entry(name?).or_insert(next))
    }
}

struct Parser<'a> {
    /// It points into itself, so it must not move.
    raw: *mut sys::yaml_parser_t,
    document: &'a str,
    base: usize,
}

impl<'a> Parser<'a> {
    fn new(document: &'a str, base: usize) -> Self {
        let raw = Box::into_raw(Box::<sys::yaml_parser_t>::new_uninit()).cast();
        // SAFETY: `raw` is valid for writes, and the parser does not outlive the document that it reads.
        unsafe {
            assert!(sys::yaml_parser_initialize(raw).ok, "libyaml aborts, and does not fail, without memory");
            sys::yaml_parser_set_encoding(raw, sys::YAML_UTF8_ENCODING);
            sys::yaml_parser_set_input_string(raw, document.as_ptr(), document.len() as u64);
        }
        Self { raw, document, base }
    }

    fn offset(&self, index: u64) -> usize {
        self.base + self.document.floor_char_boundary(index as usize)
    }

    fn next(&mut self) -> Result<Parsed, Fault> {
        let mut event = MaybeUninit::uninit();
        // SAFETY: the parser is initialised. On success it has filled the event in, and else its problem is static text.
        unsafe {
            if sys::yaml_parser_parse(self.raw, event.as_mut_ptr()).ok {
                return Ok(Parsed(event.assume_init()));
            }
            let parser = &*self.raw;
            let problem = text_at(parser.problem.cast()).unwrap_or_default();
            Err(Fault::syntax(self.offset(parser.problem_mark.index), &problem))
        }
    }
}

impl Drop for Parser<'_> {
    fn drop(&mut self) {
        // SAFETY: `new` allocated and initialised it, and nothing else frees it.
        unsafe {
            sys::yaml_parser_delete(self.raw);
            drop(Box::from_raw(self.raw.cast::<MaybeUninit<sys::yaml_parser_t>>()));
        }
    }
}

/// An event that libyaml has filled in.
struct Parsed(sys::yaml_event_t);

impl Parsed {
    fn to_event(&self, anchors: &mut Anchors, offset: usize) -> Result<Option<Event<'static>>, Fault> {
        let data = &self.0.data;
        // SAFETY: the type says which member of the union is set, and its strings live as long as the event.
        Ok(Some(unsafe {
            match self.0.type_ {
                sys::YAML_SCALAR_EVENT => {
                    let scalar = data.scalar;
                    let value = std::slice::from_raw_parts(scalar.value, scalar.length as usize);
                    Event::Scalar(Scalar {
                        value: String::from_utf8_lossy(value).into_owned().into(),
                        is_string: match text_at(scalar.tag) {
                            Some(tag) => !tag.strip_prefix("tag:yaml.org,2002:").is_some_and(is_typed),
                            None => scalar.style != sys::YAML_PLAIN_SCALAR_STYLE,
                        },
                        is_block: matches!(
                            scalar.style,
                            sys::YAML_LITERAL_SCALAR_STYLE | sys::YAML_FOLDED_SCALAR_STYLE
                        ),
                        anchor: anchors.define(text_at(scalar.anchor)),
                    })
                }
                sys::YAML_MAPPING_START_EVENT => Event::MappingStart {
                    is_flow: data.mapping_start.style == sys::YAML_FLOW_MAPPING_STYLE,
                    anchor: anchors.define(text_at(data.mapping_start.anchor)),
                },
                sys::YAML_SEQUENCE_START_EVENT => Event::SequenceStart {
                    is_flow: data.sequence_start.style == sys::YAML_FLOW_SEQUENCE_STYLE,
                    anchor: anchors.define(text_at(data.sequence_start.anchor)),
                },
                sys::YAML_MAPPING_END_EVENT | sys::YAML_SEQUENCE_END_EVENT => Event::CollectionEnd,
                sys::YAML_ALIAS_EVENT => {
                    let anchor = text_at(data.alias.anchor).and_then(|name| anchors.0.get(&name).copied());
                    Event::Alias(anchor.ok_or_else(|| Fault::syntax(offset, NO_ANCHOR))?)
                }
                _ => return Ok(None),
            }
        }))
    }
}

impl Drop for Parsed {
    fn drop(&mut self) {
        // SAFETY: the event is filled in, and nothing else frees it.
        unsafe { sys::yaml_event_delete(&raw mut self.0) }
    }
}

/// # Safety
///
/// `text` is null, or points to a string that ends in a zero byte.
unsafe fn text_at(text: *const u8) -> Option<String> {
    // SAFETY: the caller's promise.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text.cast()) }.to_string_lossy().into_owned())
}
