//! Follows each path in a crate, through imports and re-exports, to the file that defines what it names.

use super::modules::{self, Context, Module, ROOT};
use std::{fmt, path::Path};

/// One file names something that another defines.
pub struct Reference {
    pub from: String,
    pub line: usize,
    /// As it is written.
    pub path: String,
    pub to: String,
    /// The path only names a module, or hands a name on with `pub use`. Neither is yet a use of any item.
    pub is_wiring: bool,
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{} names `{}` of {}", self.from, self.line, self.path, self.to)
    }
}

/// The files of the crate in `source`, and every reference from one of them to another.
pub fn find(source: &Path) -> (Vec<String>, Vec<Reference>) {
    let modules = modules::read(source);
    let mut resolver = Resolver { modules: &modules, pending: Vec::new() };
    let mut references = Vec::new();
    for (index, module) in modules.iter().enumerate() {
        for mention in &module.mentions {
            for target in resolver.resolve(index, &mention.path) {
                let (to, is_module) = match target {
                    Target::ItemOf(owner) => (owner, false),
                    // In code, a word that is spelt like a module is a variable.
                    Target::Module(named) if named != ROOT && mention.context != Context::Code => (named, true),
                    Target::Module(_) | Target::OtherCrate => continue,
                };
                references.push(Reference {
                    from: module.file.clone(),
                    line: mention.line,
                    path: mention.path.join("::"),
                    to: modules[to].file.clone(),
                    is_wiring: is_module || mention.context == Context::ReExport,
                });
            }
        }
    }
    references.retain(|reference| reference.from != reference.to);
    (modules.into_iter().map(|module| module.file).collect(), references)
}

#[derive(Clone, Copy)]
enum Target {
    Module(usize),
    /// An item that this module defines, or a variant or associated item of one.
    ItemOf(usize),
    OtherCrate,
}

struct Resolver<'a> {
    modules: &'a [Module],
    /// The names that are being looked up, each with its module, since imports may lead in a circle.
    pending: Vec<(usize, &'a str)>,
}

impl<'a> Resolver<'a> {
    /// What a path means in the module `from`. It can mean two things, as when a module and a function share a name.
    fn resolve(&mut self, from: usize, path: &'a [String]) -> Vec<Target> {
        let mut targets = vec![Target::Module(from)];
        for (at, segment) in path.iter().enumerate() {
            let module =
                targets.iter().find_map(|&it| if let Target::Module(module) = it { Some(module) } else { None });
            let Some(module) = module else { break };
            targets = match segment.as_str() {
                "crate" => vec![Target::Module(ROOT)],
                "self" => vec![Target::Module(module)],
                "super" => Vec::from_iter(self.modules[module].parent.map(Target::Module)),
                name => self.look_up(module, name),
            };
            if targets.is_empty() {
                // The crate compiles, so a name that is not to be found in one of its modules was made by a macro there.
                return vec![if at == 0 { Target::OtherCrate } else { Target::ItemOf(module) }];
            }
        }
        targets
    }

    fn look_up(&mut self, index: usize, name: &'a str) -> Vec<Target> {
        let module = &self.modules[index];
        let mut targets = Vec::from_iter(module.children.get(name).copied().map(Target::Module));
        targets.extend(module.items.contains(name).then_some(Target::ItemOf(index)));
        if self.pending.contains(&(index, name)) {
            return targets;
        }
        self.pending.push((index, name));
        for (_, path) in module.imports.iter().filter(|(imported, _)| imported == name) {
            targets.extend(self.resolve(index, path));
        }
        for glob in &module.globs {
            if targets.is_empty()
                && let [Target::Module(globbed), ..] = self.resolve(index, glob)[..]
            {
                targets = self.look_up(globbed, name);
            }
        }
        self.pending.pop();
        if targets.is_empty() && module.macro_words.contains(name) {
            targets.push(Target::ItemOf(index));
        }
        targets
    }
}
