//! A parsed file: its elements by id, its arrays of numbers, and how much work it may still cause.

use super::Read;
use crate::source::scene::Mender;
use crate::source::xml::{Element, Xml};
use crate::source::{SourceError, text};
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

/// What any file may unpack to, in numbers, and how much more for each of its bytes.
const ALLOWANCE: usize = 16_000_000;
const ALLOWANCE_PER_BYTE: usize = 8;

pub struct Document<'a> {
    pub root: Element<'a>,
    /// By tag and id, in document order. Exporters give one id to a node and to its camera, and repeat those of sources.
    ids: HashMap<(&'a str, &'a str), Vec<Element<'a>>>,
    tables: Cache<Table>,
    allowance: Cell<usize>,
    warnings: RefCell<Vec<SourceError>>,
}

/// The rows of a `<source>`.
#[derive(Clone, Default)]
pub struct Table {
    /// Whole rows.
    pub numbers: Vec<f64>,
    /// At least 1 if there are numbers.
    pub width: usize,
}

impl Table {
    pub fn len(&self) -> usize {
        self.numbers.len() / self.width.max(1)
    }

    pub fn row(&self, row: usize) -> &[f64] {
        &self.numbers[row * self.width..][..self.width]
    }
}

/// What has been made of elements, so that one that is referred to many times is read once.
pub struct Cache<T>(RefCell<HashMap<usize, Rc<T>>>);

impl<T> Cache<T> {
    pub fn new() -> Self {
        Self(RefCell::default())
    }

    pub fn get(&self, element: Element, read: impl FnOnce() -> Read<T>) -> Read<Rc<T>> {
        if let Some(known) = self.0.borrow().get(&element.offset()) {
            return Ok(known.clone());
        }
        let made = Rc::new(read()?);
        self.0.borrow_mut().insert(element.offset(), made.clone());
        Ok(made)
    }
}

/// Parses a file for `read`, and adds to `warnings` what was noted meanwhile.
pub fn with_document<T>(
    file: &str,
    bytes: &[u8],
    warnings: &mut Vec<SourceError>,
    read: impl FnOnce(&Document) -> Read<T>,
) -> Read<T> {
    let text = text::decode(file, bytes)?;
    let xml = Xml::parse(file, &text)?;
    let root = xml.root();
    if root.name() != "COLLADA" {
        return Err(root.error(format!("its outermost element is <{}>; it must be <COLLADA>", root.name())));
    }
    let (mut ids, mut waiting) = (HashMap::<_, Vec<_>>::new(), vec![root]);
    while let Some(element) = waiting.pop() {
        if let Some(id) = element.attribute("id") {
            ids.entry((element.name(), id.trim())).or_default().push(element);
        }
        waiting.extend(element.children());
    }
    ids.values_mut().for_each(|elements| elements.reverse());
    let allowance = Cell::new(text.len().saturating_mul(ALLOWANCE_PER_BYTE).saturating_add(ALLOWANCE));
    let document = Document { root, ids, tables: Cache::new(), allowance, warnings: RefCell::default() };
    let made = read(&document)?;
    warnings.extend(document.warnings.take());
    Ok(made)
}

impl<'a> Document<'a> {
    pub fn warn(&self, warning: SourceError) {
        self.warnings.borrow_mut().push(warning);
    }

    /// Counts `numbers` against what the file may unpack to, since instances and curves can multiply what it holds.
    pub fn spend(&self, numbers: usize, on: Element) -> Read<()> {
        let left = self.allowance.get().checked_sub(numbers).ok_or_else(|| {
            on.error(format!(
                "the file unpacks to more than the limit of {ALLOWANCE} numbers and {ALLOWANCE_PER_BYTE} for each of its \
                 bytes; split it, or use fewer instances or turns"
            ))
        })?;
        self.allowance.set(left);
        Ok(())
    }

    /// The `tag` that an attribute of `from` points at. Of several with one id, it is the last before `from`.
    pub fn find(&self, from: Element<'a>, attribute: &str, tag: &'a str) -> Option<Element<'a>> {
        self.find_url(from, from.attribute(attribute)?.trim(), tag)
    }

    /// The same for a URL or a bare id that `from` holds in any way.
    pub fn find_url(&self, from: Element<'a>, url: &str, tag: &'a str) -> Option<Element<'a>> {
        let id = url.strip_prefix('#').unwrap_or(url);
        let decoded = percent_encoding::percent_decode_str(id).decode_utf8_lossy();
        let ids: &HashMap<(&str, &str), Vec<Element<'a>>> = &self.ids;
        let alike = ids.get(&(tag, id)).or_else(|| ids.get(&(tag, &*decoded)))?;
        Some(alike[alike.partition_point(|element| element.offset() < from.offset()).saturating_sub(1)])
    }

    /// As [`Self::find`], for what must be there.
    pub fn follow(&self, from: Element<'a>, attribute: &str, tag: &'a str) -> Read<Element<'a>> {
        self.find(from, attribute, tag).ok_or_else(|| {
            let url = from.attribute(attribute).unwrap_or_default();
            let cure = if url.find('#').is_some_and(|at| at > 0) { "; other files are not opened" } else { "" };
            from.error(format!("<{}> refers to `{url}`, and the file has no such <{tag}>{cure}", from.name()))
        })
    }

    /// The elements with this tag in all libraries of that kind.
    pub fn library(&self, library: &'a str, tag: &'a str) -> impl Iterator<Item = Element<'a>> {
        self.root.children_named(library).flat_map(move |library| library.children_named(tag))
    }

    /// The numbers of the source that an `<input>` names.
    pub fn table(&self, input: Element<'a>) -> Read<Rc<Table>> {
        let source = self.follow(input, "source", "source")?;
        self.tables.get(source, || {
            let accessor = descend(source, &["technique_common", "accessor"]);
            let own = source.child("float_array").or(source.child("int_array"));
            let Some(array) = own.or_else(|| self.find(accessor?, "source", "float_array")) else {
                return Ok(Table::default());
            };
            let can_be_mended = matches!(label(input, "semantic"), Some("WEIGHT" | "NORMAL" | "TEXCOORD" | "COLOR"));
            let mut numbers = if can_be_mended { self.mended_numbers(array)? } else { numbers(array)? };
            self.spend(numbers.len(), array)?;
            let Some(accessor) = accessor else { return Ok(Table { numbers, width: 1 }) };
            let width = count(accessor, "stride")?.unwrap_or(1).max(1);
            numbers.drain(..count(accessor, "offset")?.unwrap_or(0).min(numbers.len()));
            // A count of single numbers may be one of matrices, from an exporter that leaves the stride out.
            let is_matrix = accessor.child("param").is_some_and(|param| param.attribute("type") == Some("float4x4"));
            let width = if is_matrix { width.max(16) } else { width };
            let rows = count(accessor, "count")?.unwrap_or(usize::MAX).min(numbers.len() / width);
            numbers.truncate(rows * width);
            Ok(Table { numbers, width })
        })
    }

    fn mended_numbers(&self, array: Element) -> Read<Vec<f64>> {
        let (text, mut mender) = (array.text(), Mender::default());
        let numbers = text.split_whitespace().map(|word| mender.parse(word).map_or_else(|| number(array, word), Ok));
        let numbers = numbers.collect();
        mender.warning().into_iter().for_each(|message| self.warn(array.error(message)));
        numbers
    }

    /// The array of names in the source that an `<input>` names, and its text.
    pub fn names(&self, input: Element<'a>) -> Read<(Element<'a>, String)> {
        let source = self.follow(input, "source", "source")?;
        let array = source.children().find(|child| child.name().ends_with("_array")).unwrap_or(source);
        let text = array.text();
        self.spend(text.len() / 4, input)?;
        Ok((array, text))
    }

    /// The text of an element of the file's `<asset>`, or nothing.
    pub fn asset(&self, path: &[&str]) -> String {
        self.root.child("asset").and_then(|asset| descend(asset, path)).map(Element::text).unwrap_or_default()
    }
}

/// The first child with each of these tags in turn.
pub fn descend<'a>(from: Element<'a>, tags: &[&str]) -> Option<Element<'a>> {
    tags.iter().try_fold(from, |element, tag| element.child(tag))
}

/// The `<technique>` elements in the `<extra>` elements of `owner`.
pub fn techniques<'a>(owner: Element<'a>) -> impl Iterator<Item = Element<'a>> {
    owner.children_named("extra").flat_map(|extra| extra.children_named("technique"))
}

/// The `<input>` of `owner` with this meaning.
pub fn input<'a>(owner: Element<'a>, semantic: &str) -> Option<Element<'a>> {
    owner.children_named("input").find(|input| input.attribute("semantic").map(str::trim) == Some(semantic))
}

/// As [`input`], for one that must be there.
pub fn required_input<'a>(owner: Element<'a>, semantic: &str) -> Read<Element<'a>> {
    input(owner, semantic).ok_or_else(|| owner.error(format!("<{}> has no {semantic} input", owner.name())))
}

/// An attribute without the spaces around it, unless it is empty.
pub fn label<'a>(element: Element<'a>, attribute: &str) -> Option<&'a str> {
    element.attribute(attribute).map(str::trim).filter(|text| !text.is_empty())
}

/// A number that `element` holds as `word`.
pub fn number(element: Element, word: &str) -> Read<f64> {
    word.parse().ok().filter(|&number: &f64| (number as f32).is_finite()).ok_or_else(|| {
        let cure = if word.contains(',') { "; write decimals with a point, and spaces between numbers" } else { "" };
        element.error(format!("<{}> holds `{word:.40}`, which is not a finite number{cure}", element.name()))
    })
}

pub fn numbers(element: Element) -> Read<Vec<f64>> {
    element.text().split_whitespace().map(|word| number(element, word)).collect()
}

/// The text of an element that holds whole numbers.
pub fn integers<T: std::str::FromStr>(element: Element) -> Read<Vec<T>> {
    let fault = |word| element.error(format!("<{}> holds `{word:.40}`, which is not a count or index", element.name()));
    element.text().split_whitespace().map(|word| word.parse().map_err(|_| fault(word.to_owned()))).collect()
}

/// An attribute that is a count or an offset.
pub fn count(element: Element, attribute: &str) -> Read<Option<usize>> {
    let parse = |text: &str| {
        let fault = |_| element.attribute_error(attribute, format!("{attribute} is `{text:.40}`; it must be a count"));
        text.parse::<u32>().map(|count| count as usize).map_err(fault)
    };
    label(element, attribute).map(parse).transpose()
}
