//! Imports art, or a bank that was baked elsewhere, as a `ThrongBank`.

use super::sources;
use crate::arguments::Options;
use crate::baking::{self, FOLDER_ENDING, UNIT_ENDING, on_disk};
use crate::bank::ThrongBank;
use crate::refusal::Answer;
use godot::classes::{IEditorImportPlugin, ResourceSaver};
use godot::global::Error;
use godot::prelude::*;
use godot::register::info::PropertyHint;
use std::collections::BTreeMap;
use std::sync::mpsc::channel;
use throng::Bank;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Kind {
    /// A unit file, or a file that stands for a folder.
    #[default]
    Art,
    /// A `.throng` file.
    Baked,
}

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorImportPlugin)]
pub struct ThrongImporter {
    kind: Kind,
}

impl ThrongImporter {
    pub fn new(kind: Kind) -> Gd<Self> {
        Gd::from_object(Self { kind })
    }
}

fn bake(file: &GString, options: &Options) -> Answer<Bank> {
    let (sender, read) = channel();
    let settings = options.get::<String>("settings_file")?.filter(|file| !file.is_empty()).map(|file| on_disk(&file));
    let observe = move |source: &std::path::Path| _ = sender.send((source.to_owned(), sources::stamp(source)));
    settings.as_deref().map(&observe);
    let cache = on_disk(&format!("{}/{}", sources::folder(), file.md5_text()));
    let baked = baking::bake(&baking::baker(&on_disk(&file.to_string()), options)?.cache(cache).observe(observe));
    sources::remember(file, BTreeMap::from_iter(read.try_iter()));
    baked
}

#[godot_api]
impl IEditorImportPlugin for ThrongImporter {
    fn get_importer_name(&self) -> GString {
        if self.kind == Kind::Art { "throng.art" } else { "throng.bank" }.into()
    }

    fn get_visible_name(&self) -> GString {
        if self.kind == Kind::Art { "Throng Art" } else { "Throng Bank" }.into()
    }

    fn get_recognized_extensions(&self) -> PackedStringArray {
        let endings: &[&str] = if self.kind == Kind::Art { &[UNIT_ENDING, FOLDER_ENDING] } else { &["throng"] };
        endings.iter().copied().map(GString::from).collect()
    }

    fn get_save_extension(&self) -> GString {
        "res".into()
    }

    fn get_resource_type(&self) -> GString {
        "ThrongBank".into()
    }

    fn get_priority(&self) -> f32 {
        1.0
    }

    /// After the scenes, whose import may leave new images in a folder of art.
    fn get_import_order(&self) -> i32 {
        200
    }

    fn get_format_version(&self) -> i32 {
        1
    }

    /// The baker has its own threads.
    fn can_import_threaded(&self) -> bool {
        false
    }

    fn get_preset_count(&self) -> i32 {
        0
    }

    fn get_preset_name(&self, _: i32) -> GString {
        GString::new()
    }

    fn get_import_options(&self, _: GString, _: i32) -> Array<AnyDictionary> {
        let describe = |(name, default): (&str, Variant)| {
            let (hint, hint_string) = match name {
                "settings_file" => (PropertyHint::FILE, "*.toml"),
                "levels" => (PropertyHint::RANGE, "0,8"),
                _ => (PropertyHint::NONE, ""),
            };
            let option: VarDictionary = vdict! { "name" => name, "default_value" => &default, "property_hint" => hint.ord(), "hint_string" => hint_string };
            option.upcast_any_dictionary()
        };
        baking::default_options().into_iter().filter(|_| self.kind == Kind::Art).map(describe).collect()
    }

    fn get_option_visibility(&self, _: GString, _: StringName, _: VarDictionary) -> bool {
        true
    }

    fn import(
        &mut self,
        file: GString,
        save_path: GString,
        options: VarDictionary,
        _: Array<GString>,
        _: Array<GString>,
    ) -> Error {
        let bank = if self.kind == Kind::Art { bake(&file, &Options(options)) } else { ThrongBank::read(&file) };
        match bank {
            Ok(bank) => {
                ResourceSaver::singleton().save_ex(&ThrongBank::holding(bank)).path(&format!("{save_path}.res")).done()
            }
            Err(refusal) => {
                refusal.report();
                Error::ERR_PARSE_ERROR
            }
        }
    }
}
