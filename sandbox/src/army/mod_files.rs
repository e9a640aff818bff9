//! Lays the art out as the files of a 0 A.D. mod: meshes, variants, actors and templates.

use std::collections::BTreeMap;

use super::clip::{self, Clip};
use super::rig::Rig;
use crate::gltf_writer::{Document, Mesh};

/// Attachment points and the names of their props. An empty name clears the point.
pub type Props<'a> = &'a [(&'a str, &'a str)];

/// Paths and their bytes.
#[derive(Default)]
pub struct ModFiles(pub BTreeMap<String, Vec<u8>>);

/// A `<variant>` of an actor, around the given lines.
fn variant(attributes: &str, lines: &str) -> String {
    match lines {
        "" => format!("    <variant {attributes}/>\n"),
        _ => format!("    <variant {attributes}>\n{lines}    </variant>\n"),
    }
}

fn props_xml(props: Props) -> String {
    let line = |&(point, name): &(&str, &str)| match name {
        "" => format!("        <prop attachpoint=\"{point}\"/>\n"),
        _ => format!("        <prop attachpoint=\"{point}\" actor=\"props/{name}.xml\"/>\n"),
    };
    match props {
        [] => String::new(),
        _ => format!("      <props>\n{}      </props>\n", props.iter().map(line).collect::<String>()),
    }
}

/// A variant for a group that draws its mesh by the seed.
fn mesh_variant(name: &str, mesh: &str) -> String {
    drawn(name, &format!("      <mesh>{mesh}</mesh>\n"))
}

/// A group that draws one of the props by the seed.
pub fn prop_group(point: &str, props: &[&str]) -> String {
    props.iter().map(|&name| drawn(name, &props_xml(&[(point, name)]))).collect()
}

/// A group of named variants, each with a prop or none. It shows the first until the game selects another.
pub fn selection_group(point: &str, choices: &[(&str, &str)]) -> String {
    let choice = |(place, &(name, prop)): (usize, &(&str, &str))| {
        variant(&format!(r#"name="{name}" frequency="{}""#, u8::from(place == 0)), &props_xml(&[(point, prop)]))
    };
    choices.iter().enumerate().map(choice).collect()
}

fn drawn(name: &str, lines: &str) -> String {
    variant(&format!(r#"name="{name}" frequency="1""#), lines)
}

/// The groups that give an actor the clips of `model` and its props: first those that it always has, and then the
/// variants that a state or a selection names, with the props that they swap.
pub fn clip_groups(model: &str, clips: &[Clip], props: Props, swaps: &[(&str, Props)]) -> [String; 2] {
    let mut states = drawn("ready", "");
    for name in variant_names(clips).into_iter().flatten() {
        let swapped = swaps.iter().find(|swap| swap.0 == name).map_or(String::new(), |swap| props_xml(swap.1));
        states += &variant(&format!(r#"file="{model}/{name}.xml""#), &swapped);
    }
    [variant(&format!(r#"file="{model}/base.xml""#), &props_xml(props)), states]
}

/// In the clips' order, because the earliest variant wins when a state and a selection both name one.
fn variant_names(clips: &[Clip]) -> Vec<Option<&'static str>> {
    let mut names: Vec<_> = clips.iter().map(|clip| clip.variant).collect();
    names.dedup();
    names
}

impl ModFiles {
    fn xml(&mut self, path: &str, text: &str) {
        self.0.insert(format!("{path}.xml"), format!("<?xml version=\"1.0\" encoding=\"utf-8\"?>\n{text}").into());
    }

    fn glb(&mut self, name: &str, document: &Document) {
        self.0.insert(format!("art/meshes/{name}.glb"), document.to_glb());
    }

    /// Adds a file of skinned meshes with the clips that they share, and the variant files that name those clips.
    /// Gives each mesh's variant.
    pub fn model<const N: usize>(
        &mut self,
        model: &str,
        rig: &Rig,
        meshes: [(&str, Mesh); N],
        clips: &[Clip],
    ) -> [String; N] {
        let variants = meshes.each_ref().map(|(name, _)| mesh_variant(name, &format!("{model}.glb#{name}")));
        let meshes = meshes.map(|(name, mesh)| Mesh { name: name.to_owned(), ..mesh });
        self.glb(model, &clip::document(rig, meshes.into(), clips));
        for variant in variant_names(clips) {
            let lines: String =
                clips.iter().filter(|clip| clip.variant == variant).map(|clip| clip.xml(model)).collect();
            let name = variant.unwrap_or("base");
            let text = format!("<variant name=\"{name}\">\n  <animations>\n{lines}  </animations>\n</variant>\n");
            self.xml(&format!("art/variants/{model}/{name}"), &text);
        }
        variants
    }

    /// Adds an actor with these groups of variants.
    pub fn actor(&mut self, path: &str, groups: impl IntoIterator<Item = String>) {
        let groups: String = groups.into_iter().map(|variants| format!("  <group>\n{variants}  </group>\n")).collect();
        self.xml(&format!("art/actors/{path}"), &format!("<actor version=\"1\">\n{groups}</actor>\n"));
    }

    /// Adds an actor that shows one of these rigid meshes.
    pub fn rigid_actor(&mut self, path: &str, meshes: impl IntoIterator<Item = (impl AsRef<str>, Mesh)>) {
        let mut group = String::new();
        for (name, mesh) in meshes {
            let name = name.as_ref();
            self.glb(name, &Document { meshes: vec![Mesh { name: name.to_owned(), ..mesh }], ..Document::default() });
            group += &mesh_variant(name, &format!("{name}.glb"));
        }
        self.actor(path, [group]);
    }

    /// Adds a template. Each value's path is its elements, such as `UnitMotion/WalkSpeed`; neighbours share theirs.
    pub fn template(&mut self, name: &str, parent: Option<&str>, values: &[(&str, &str)]) {
        let parent = parent.map_or(String::new(), |parent| format!(" parent=\"{parent}\""));
        self.xml(
            &format!("simulation/templates/{name}"),
            &format!("<Entity{parent}>\n{}</Entity>\n", elements(values, 1)),
        );
    }
}

fn elements(values: &[(&str, &str)], depth: usize) -> String {
    let indent = "  ".repeat(depth);
    let element = |run: &[(&str, &str)]| match run[0].0.split_once('/') {
        None => format!("{indent}<{0}>{1}</{0}>\n", run[0].0, run[0].1),
        Some((tag, _)) => {
            let inner: Vec<_> = run.iter().map(|&(path, value)| (&path[tag.len() + 1..], value)).collect();
            format!("{indent}<{tag}>\n{}{indent}</{tag}>\n", elements(&inner, depth + 1))
        }
    };
    values.chunk_by(|a, b| a.0.split('/').next() == b.0.split('/').next()).map(element).collect()
}
