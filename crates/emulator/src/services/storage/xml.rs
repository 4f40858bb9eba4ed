//! The XML of the blob service. Sections are stored as they were sent, so these give raw contents.

pub use quick_xml::escape::escape;
use roxmltree::{Document, Node};

use crate::http::{Outcome, Reply};

/// Between its tags, in the text that was parsed.
fn content(node: Node) -> std::ops::Range<usize> {
    let both = node.first_child().zip(node.last_child());
    both.map_or(node.range().end..node.range().end, |(first, last)| first.range().start..last.range().end)
}

/// The top-level elements of a fragment, as names and raw contents.
pub fn elements(xml: &str) -> impl Iterator<Item = (&str, &str)> {
    const START: &str = "<fragment>";
    let wrapped = format!("{START}{xml}</fragment>");
    let slice = |range: std::ops::Range<usize>| &xml[range.start - START.len()..range.end - START.len()];
    let name = |node: Node| slice(node.range().start + 1..node.range().start + 1 + node.tag_name().name().len());
    let parsed = Document::parse(&wrapped);
    let elements = parsed.iter().flat_map(|parsed| parsed.root_element().children()).filter(Node::is_element);
    elements.map(|node| (name(node), slice(content(node)))).collect::<Vec<_>>().into_iter()
}

pub fn element<'a>(xml: &'a str, name: &str) -> Option<&'a str> {
    elements(xml).find(|(found, _)| *found == name).map(|(_, content)| content)
}

/// The contents of a request's root element.
pub fn document<'a>(body: &'a [u8], root: &str) -> Outcome<&'a str> {
    let inside = |xml: &'a str| {
        let parsed = Document::parse(xml).ok()?;
        parsed.root_element().has_tag_name(root).then(|| &xml[content(parsed.root_element())])
    };
    std::str::from_utf8(body)
        .ok()
        .and_then(inside)
        .ok_or_else(|| error(400, "InvalidXmlDocument", "XML specified is not syntactically valid."))
}

pub fn unescape(text: &str) -> String {
    quick_xml::escape::unescape(text).unwrap_or(text.into()).into_owned()
}

pub fn reply(status: u16, root: &str, content: &str) -> Reply {
    let document = format!(r#"<?xml version="1.0" encoding="utf-8"?><{root}>{content}</{root}>"#);
    Reply::bytes(status, "application/xml", document)
}

pub fn error(status: u16, code: &str, message: &str) -> Reply {
    let content = format!("<Code>{code}</Code><Message>{}</Message>", escape(message));
    reply(status, "Error", &content).with("x-ms-error-code", code)
}

pub fn unsupported() -> Reply {
    error(400, "UnsupportedOperation", "The emulator does not support this operation of the blob service.")
}
