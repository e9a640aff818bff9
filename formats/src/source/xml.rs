//! XML documents with line numbers, and limits on size and nesting.

use super::{Place, SourceError};
use roxmltree::{Document, Error, Node, ParsingOptions};

/// The deepest nesting of elements. A reader may recurse this far.
pub const MAX_DEPTH: usize = 256;
/// The most elements, comments and pieces of text in a document.
pub const MAX_NODES: u32 = 4_000_000;
/// The most attributes on one element. The parser compares each with all before it.
const MAX_ATTRIBUTES: usize = 256;

/// A parsed document.
pub struct Xml<'a> {
    file: &'a str,
    document: Document<'a>,
    /// The offset in the parsed text of each line's end.
    line_ends: Vec<usize>,
    /// Blank lines before the parsed text.
    skipped_lines: u32,
}

impl<'a> Xml<'a> {
    /// Parses text that [`decode`](super::text::decode) gave, so any encoding that it declares is ignored.
    pub fn parse(file: &'a str, text: &'a str) -> Result<Self, SourceError> {
        // XML allows nothing before its declaration, but people leave blank lines there.
        let body = text.trim_start();
        let skipped_lines = text[..text.len() - body.len()].matches('\n').count() as u32;
        let line_ends: Vec<_> = body.match_indices('\n').map(|(offset, _)| offset).collect();
        let fault =
            |offset, message| SourceError::new(file, Place::Line(skipped_lines + line_at(&line_ends, offset)), message);
        check_tags(body).map_err(|(offset, message)| fault(offset, message))?;
        let options = ParsingOptions { allow_dtd: true, nodes_limit: MAX_NODES, ..ParsingOptions::default() };
        let document = Document::parse_with_options(body, options).map_err(|error| match error {
            Error::NodesLimitReached => {
                SourceError::new(file, Place::File, format!("it has more than the limit of {MAX_NODES} XML nodes"))
            }
            Error::NoRootNode => SourceError::new(file, Place::File, "it holds no XML element"),
            Error::UnclosedRootNode | Error::UnexpectedEndOfStream => {
                fault(body.len(), "it ends before its elements are closed; it may have been cut short".into())
            }
            _ => {
                let cause = error.to_string().replace(&format!(" at {}", error.pos()), "");
                SourceError::new(file, Place::Line(skipped_lines + error.pos().row), format!("it is not XML: {cause}"))
            }
        })?;
        Ok(Self { file, document, line_ends, skipped_lines })
    }

    /// The outermost element.
    pub fn root(&self) -> Element<'_> {
        Element { xml: self, node: self.document.root_element() }
    }

    fn line(&self, offset: usize) -> u32 {
        self.skipped_lines + line_at(&self.line_ends, offset)
    }
}

fn line_at(line_ends: &[usize], offset: usize) -> u32 {
    line_ends.partition_point(|&end| end < offset) as u32 + 1
}

/// Applies the limits before the parser spends time or memory. What is malformed is left for the parser to explain.
fn check_tags(text: &str) -> Result<(), (usize, String)> {
    let (mut next, mut depth) = (0, 0usize);
    while let Some(found) = text[next..].find('<') {
        let (start, tag) = (next + found, &text[next + found..]);
        let skipped = [("<!--", "-->"), ("<![CDATA[", "]]>"), ("<?", "?>")];
        if let Some((open, close)) = skipped.iter().find(|(open, _)| tag.starts_with(open)) {
            next = tag[open.len()..].find(close).map_or(text.len(), |end| start + open.len() + end);
            continue;
        }
        if tag.starts_with("<!ENTITY") {
            return Err((start, "it declares an entity, which is not read; write the text in full".into()));
        }
        let (mut quote, mut attributes) = (None, 0);
        let end = tag.bytes().skip(1).position(|byte| {
            match (quote, byte) {
                (None, b'"' | b'\'') => (quote, attributes) = (Some(byte), attributes + 1),
                (Some(open), _) if open == byte => quote = None,
                _ => {}
            }
            quote.is_none() && matches!(byte, b'<' | b'>')
        });
        let tag = end.map_or(tag, |end| &tag[..=end]);
        if tag.starts_with("</") {
            depth = depth.saturating_sub(1);
        } else if !tag.starts_with("<!") && !tag.ends_with('/') {
            depth += 1;
        }
        if depth > MAX_DEPTH {
            return Err((start, format!("its elements are nested deeper than the limit of {MAX_DEPTH}")));
        }
        if attributes > MAX_ATTRIBUTES {
            return Err((start, format!("an element has more than the limit of {MAX_ATTRIBUTES} attributes")));
        }
        next = start + tag.len();
    }
    Ok(())
}

/// An element that knows its file and line.
#[derive(Clone, Copy)]
pub struct Element<'a> {
    xml: &'a Xml<'a>,
    node: Node<'a, 'a>,
}

impl<'a> Element<'a> {
    /// Its tag, without any namespace.
    pub fn name(self) -> &'a str {
        self.node.tag_name().name()
    }

    /// The file that it is in.
    pub fn file(self) -> &'a str {
        self.xml.file
    }

    /// The line that it starts on.
    pub fn line(self) -> u32 {
        self.xml.line(self.node.range().start)
    }

    /// Where it starts in the text, which tells it from every other element.
    pub fn offset(self) -> usize {
        self.node.range().start
    }

    /// The value of an attribute, untrimmed.
    pub fn attribute(self, name: &str) -> Option<&'a str> {
        self.node.attribute(name)
    }

    /// The names and values of its attributes.
    pub fn attributes(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.node.attributes().map(|attribute| (attribute.name(), attribute.value()))
    }

    /// The names of its attributes, without those of other namespaces, such as `xsi:schemaLocation`.
    pub fn own_attribute_names(self) -> impl Iterator<Item = &'a str> {
        self.node.attributes().filter(|attribute| attribute.namespace().is_none()).map(|attribute| attribute.name())
    }

    /// The elements directly inside it.
    pub fn children(self) -> impl Iterator<Item = Self> {
        self.node.children().filter(Node::is_element).map(move |node| Self { node, ..self })
    }

    /// The elements directly inside it that have this tag.
    pub fn children_named(self, name: &'a str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.name() == name)
    }

    /// The first element directly inside it that has this tag.
    pub fn child(self, name: &str) -> Option<Self> {
        self.children().find(|child| child.name() == name)
    }

    /// The text directly inside it, joined and trimmed.
    pub fn text(self) -> String {
        let text: String = self.node.children().filter(Node::is_text).filter_map(|node| node.text()).collect();
        text.trim().into()
    }

    /// A fault at its first line.
    pub fn error(self, message: impl Into<String>) -> SourceError {
        SourceError::new(self.file(), Place::Line(self.line()), message)
    }

    /// A fault at the line of one of its attributes.
    pub fn attribute_error(self, name: &str, message: impl Into<String>) -> SourceError {
        let range = self.node.attribute_node(name).map_or(self.node.range(), |attribute| attribute.range());
        SourceError::new(self.file(), Place::Line(self.xml.line(range.start)), message)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(text: &str) -> String {
        Xml::parse("a.xml", text).err().expect("it is refused").to_string()
    }

    #[test]
    fn elements_and_attributes_know_their_lines() {
        let text = "\n<?xml version='1.0' encoding='UTF-16'?>\n<!DOCTYPE a>\n<a>\n<b\nc='>'> x<!-- <y> --><![CDATA[<z]]> </b></a>";
        let xml = Xml::parse("a.xml", text).unwrap();
        let b = xml.root().child("b").unwrap();
        assert_eq!((xml.root().line(), b.line(), b.text().as_str()), (4, 5, "x<z"));
        assert_eq!(b.attribute_error("c", "no").to_string(), "a.xml:6: no");
    }

    #[test]
    fn broken_xml_is_refused_at_its_line() {
        assert!(refusal("\n<a>\n<b></c></a>").starts_with("a.xml:3: it is not XML"));
        assert!(refusal("<a>\n<b>").starts_with("a.xml:2: it ends before"));
        assert!(refusal(" ").contains("no XML element"));
    }

    #[test]
    fn documents_past_the_limits_are_refused() {
        let nested = |depth| "<a b='/>'>".repeat(depth) + &"<c/>".repeat(500) + &"</a>".repeat(depth);
        assert!(Xml::parse("a.xml", &nested(MAX_DEPTH)).is_ok());
        assert!(refusal(&nested(MAX_DEPTH + 1)).contains("nested deeper"));
        assert!(refusal(&nested(200_000)).contains("nested deeper"));
        let attributes: String = (0..300).map(|number| format!(" a{number}=''")).collect();
        assert!(refusal(&format!("<a{attributes}/>")).contains("attributes"));
        assert!(refusal("<!DOCTYPE a [<!ENTITY b 'c'>]><a>&b;</a>").contains("entity"));
    }
}
