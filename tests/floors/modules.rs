//! Reads a crate's modules: what each defines, imports and mentions, outside its tests.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{Item, Meta, Token, UseTree};

/// The index of `lib.rs` among a crate's modules.
pub const ROOT: usize = 0;

/// A path as it is written, such as `["super", "clock", "Clock"]`.
pub type Segments = Vec<String>;

#[derive(Default)]
pub struct Module {
    /// Relative to the source folder, with `/`. An inline module has its parent's.
    pub file: String,
    pub parent: Option<usize>,
    pub children: BTreeMap<String, usize>,
    /// The names of the items that it defines.
    pub items: BTreeSet<String>,
    /// The words that it hands to macros which stand in place of items. Any of them may become an item's name.
    pub macro_words: BTreeSet<String>,
    /// Each name that a `use` brings in, with the path that it stands for.
    pub imports: Vec<(String, Segments)>,
    /// What comes before the `*` of each glob import.
    pub globs: Vec<Segments>,
    pub mentions: Vec<Mention>,
}

/// A path in a module's code.
pub struct Mention {
    pub path: Segments,
    pub line: usize,
    pub context: Context,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Context {
    Import,
    ReExport,
    Code,
}

/// All the modules that `lib.rs` leads to.
pub fn read(source: &Path) -> Vec<Module> {
    let modules = vec![Module::default()];
    let mut reader = Reader { source, modules, current: ROOT, folder: PathBuf::new(), in_test: false };
    reader.read_file(Path::new("lib.rs"));
    reader.modules
}

struct Reader<'a> {
    source: &'a Path,
    modules: Vec<Module>,
    current: usize,
    /// Where the files of the current module's children are.
    folder: PathBuf,
    /// Set by `#[cfg(test)]`, until the end of the item, field or statement that has the attribute.
    in_test: bool,
}

impl Reader<'_> {
    fn module(&mut self) -> &mut Module {
        &mut self.modules[self.current]
    }

    fn read_file(&mut self, file: &Path) {
        let path = self.source.join(file);
        let text = std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        let syntax = syn::parse_file(&text).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        self.module().file = file.to_string_lossy().replace('\\', "/");
        self.visit_file(&syntax);
    }

    fn mention(&mut self, path: Segments, at: &Ident, context: Context) {
        if !self.in_test {
            self.module().mentions.push(Mention { path, line: at.span().start().line, context });
        }
    }

    fn read_use(&mut self, mut path: Segments, tree: &UseTree, context: Context) {
        let (last, alias) = match tree {
            UseTree::Name(name) => (&name.ident, None),
            UseTree::Rename(rename) => (&rename.ident, Some(rename.rename.to_string())),
            UseTree::Glob(_) => return self.module().globs.push(path),
            UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.read_use(path.clone(), tree, context));
            }
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                if let UseTree::Glob(_) = *step.tree {
                    self.mention(path.clone(), &step.ident, context);
                }
                return self.read_use(path, &step.tree, context);
            }
        };
        if last != "self" {
            path.push(last.to_string());
        }
        let name = alias.or(path.last().cloned()).unwrap_or_default();
        self.module().imports.push((name, path.clone()));
        self.mention(path, last, context);
    }

    /// A macro's input has no grammar, so any run of words joined by `::` counts as a path. `prefix` is what stands
    /// before these tokens if they are the braces of a `use` tree.
    fn read_tokens(&mut self, prefix: &[String], tokens: TokenStream) {
        let tokens = Vec::from_iter(tokens);
        let is_mark = |at: usize, mark| matches!(tokens.get(at), Some(TokenTree::Punct(it)) if it.as_char() == mark);
        let is_separator = |at: usize| is_mark(at, ':') && is_mark(at + 1, ':');
        let mut path = prefix.to_vec();
        for (at, token) in tokens.iter().enumerate() {
            // Neither `.method` nor `$argument` is a path, though `..end` and `$crate` are.
            let follows = |mark: char, back: usize| at >= back && is_mark(at - back, mark);
            match token {
                TokenTree::Ident(word) if follows('$', 1) && word != "crate" => {}
                TokenTree::Ident(_) if follows('.', 1) && !follows('.', 2) => {}
                TokenTree::Ident(word) => {
                    path.push(word.to_string());
                    if !is_separator(at + 1) || is_mark(at + 3, '<') || is_mark(at + 3, '*') || is_mark(at + 3, '$') {
                        self.mention(std::mem::replace(&mut path, prefix.to_vec()), word, Context::Code);
                    }
                }
                TokenTree::Group(group) => {
                    let before = std::mem::replace(&mut path, prefix.to_vec());
                    self.read_tokens(if group.delimiter() == Delimiter::Brace { &before } else { &[] }, group.stream());
                }
                TokenTree::Punct(_) | TokenTree::Literal(_) => {}
            }
        }
    }

    fn define(&mut self, item: &Item) {
        let name = match item {
            Item::Const(item) => &item.ident,
            Item::Enum(item) => &item.ident,
            Item::Fn(item) => &item.sig.ident,
            Item::Static(item) => &item.ident,
            Item::Struct(item) => &item.ident,
            Item::Trait(item) => &item.ident,
            Item::Type(item) => &item.ident,
            Item::Union(item) => &item.ident,
            Item::Macro(syn::ItemMacro { ident: Some(name), attrs, .. }) => {
                if attrs.iter().any(|attribute| attribute.path().is_ident("macro_export")) {
                    let path = [self.path_of(self.current), vec![name.to_string()]].concat();
                    self.modules[ROOT].imports.push((name.to_string(), path));
                }
                name
            }
            Item::Macro(call) => {
                let words = call.mac.tokens.clone().into_iter().filter(|token| matches!(token, TokenTree::Ident(_)));
                return self.module().macro_words.extend(words.map(|word| word.to_string()));
            }
            _ => return,
        };
        self.module().items.insert(name.to_string());
    }

    fn path_of(&self, module: usize) -> Segments {
        let Some(parent) = self.modules[module].parent else { return vec!["crate".into()] };
        let names = self.modules[parent].children.iter().filter(|(_, child)| **child == module);
        self.path_of(parent).into_iter().chain(names.map(|(name, _)| name.clone())).collect()
    }
}

/// Whether a `cfg` condition can hold only in a test.
fn needs_test(condition: &Meta) -> bool {
    let Meta::List(list) = condition else { return condition.path().is_ident("test") };
    let parts = list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated).unwrap_or_default();
    let needs_every_part = list.path.is_ident("cfg") || list.path.is_ident("all");
    needs_every_part && parts.iter().any(needs_test)
}

/// Visits each kind of node so that a `#[cfg(test)]` on it reaches no further than the node.
macro_rules! limit_cfg_to {
    ($($visit:ident: $node:ident),*) => {$(
        fn $visit(&mut self, node: &syn::$node) {
            let outer = self.in_test;
            visit::$visit(self, node);
            self.in_test = outer;
        }
    )*};
}

impl Visit<'_> for Reader<'_> {
    limit_cfg_to!(visit_impl_item: ImplItem, visit_trait_item: TraitItem, visit_stmt: Stmt, visit_arm: Arm);
    limit_cfg_to!(visit_field: Field, visit_field_value: FieldValue, visit_variant: Variant, visit_fn_arg: FnArg);

    fn visit_attribute(&mut self, attribute: &syn::Attribute) {
        self.in_test |= needs_test(&attribute.meta);
    }

    /// `pub(in crate::a)` uses nothing of `a`.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_item(&mut self, item: &Item) {
        let outer = self.in_test;
        visit::visit_item(self, item);
        if !self.in_test {
            self.define(item);
        }
        self.in_test = outer;
    }

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        item.attrs.iter().for_each(|attribute| self.visit_attribute(attribute));
        if !self.in_test && item.leading_colon.is_none() {
            let is_private = matches!(item.vis, syn::Visibility::Inherited);
            self.read_use(Vec::new(), &item.tree, if is_private { Context::Import } else { Context::ReExport });
        }
    }

    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        item.attrs.iter().for_each(|attribute| self.visit_attribute(attribute));
        if self.in_test {
            return;
        }
        let (name, parent, child) = (item.ident.to_string(), self.current, self.modules.len());
        let file = self.module().file.clone();
        let has_path = item.attrs.iter().any(|attribute| attribute.path().is_ident("path"));
        assert!(!has_path, "{file}: `mod {name}` has a #[path], so the folders do not show the design");
        self.module().children.insert(name.clone(), child);
        self.modules.push(Module { file, parent: Some(parent), ..Module::default() });
        self.current = child;
        self.folder.push(name);
        let own_file = self.folder.with_extension("rs");
        match &item.content {
            Some((_, items)) => items.iter().for_each(|item| self.visit_item(item)),
            None if self.source.join(&own_file).exists() => self.read_file(&own_file),
            None => self.read_file(&self.folder.join("mod.rs")),
        }
        self.folder.pop();
        self.current = parent;
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if let (None, Some(first)) = (&path.leading_colon, path.segments.first()) {
            let segments = path.segments.iter().map(|segment| segment.ident.to_string());
            self.mention(segments.collect(), &first.ident, Context::Code);
        }
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.visit_path(&call.path);
        self.read_tokens(&[], call.tokens.clone());
    }
}
