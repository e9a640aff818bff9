//! The editor's plugin, which Godot turns on by itself. It adds the importers, and imports a bank again when its art changes.

mod importer;
mod sources;

use crate::baking::{FOLDER_ENDING, UNIT_ENDING};
use godot::classes::notify::NodeNotification;
use godot::classes::{
    EditorFileSystemDirectory, EditorInterface, EditorPlugin, FileAccess, IEditorExportPlugin, IEditorPlugin,
};
use godot::prelude::*;
use importer::{Kind, ThrongImporter};

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorPlugin)]
struct ThrongPlugin {
    importers: Vec<Gd<ThrongImporter>>,
    exporter: Option<Gd<ThrongExporter>>,
    /// Whether art may have changed since it was last looked at.
    #[init(val = true)]
    is_due: bool,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl ThrongPlugin {
    #[func]
    fn look_again(&mut self) {
        self.is_due = true;
    }
}

/// Adds the art that was in the project before this plugin was. The editor took it for text, and does not think again.
fn add_overlooked(folder: &Gd<EditorFileSystemDirectory>, paths: &mut PackedStringArray) {
    for file in (0..folder.get_file_count()).filter(|&file| folder.get_file_type(file) == "TextFile") {
        let path = folder.get_file_path(file);
        let is_art = [UNIT_ENDING, FOLDER_ENDING].iter().any(|ending| path.ends_with(&format!(".{ending}")));
        if is_art && !FileAccess::file_exists(&format!("{path}.import")) {
            paths.push(&path);
        }
    }
    (0..folder.get_subdir_count())
        .filter_map(|inner| folder.clone().get_subdir(inner))
        .for_each(|inner| add_overlooked(&inner, paths));
}

#[godot_api]
impl IEditorPlugin for ThrongPlugin {
    fn enter_tree(&mut self) {
        self.importers = Vec::from([Kind::Art, Kind::Baked].map(ThrongImporter::new));
        for importer in self.importers.clone() {
            self.base_mut().add_import_plugin(&importer);
        }
        let exporter = self.exporter.insert(ThrongExporter::new_gd()).clone();
        self.base_mut().add_export_plugin(&exporter);
        if let Some(mut files) = EditorInterface::singleton().get_resource_filesystem() {
            let look_again = self.base().callable("look_again");
            files.connect("filesystem_changed", &look_again);
            files.connect("sources_changed", &look_again.unbind(1));
        }
    }

    fn exit_tree(&mut self) {
        for importer in std::mem::take(&mut self.importers) {
            self.base_mut().remove_import_plugin(&importer);
        }
        if let Some(exporter) = self.exporter.take() {
            self.base_mut().remove_export_plugin(&exporter);
        }
    }

    fn on_notification(&mut self, what: NodeNotification) {
        // An artist comes back from another program.
        self.is_due |= what == NodeNotification::APPLICATION_FOCUS_IN;
    }

    fn process(&mut self, _: f64) {
        let files = EditorInterface::singleton().get_resource_filesystem();
        let Some(mut files) = files.filter(|files| self.is_due && !files.is_scanning()) else { return };
        self.is_due = false;
        let mut stale = sources::stale_banks();
        files.get_filesystem().inspect(|root| add_overlooked(root, &mut stale));
        if !stale.is_empty() {
            // The editor goes on running frames while it imports, and they call this plugin.
            let _unbound = self.base_mut();
            files.reimport_files(&stale);
        }
    }
}

/// An export from the command line starts before the plugin has had a frame in which to look for changed art.
#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorExportPlugin)]
struct ThrongExporter;

#[godot_api]
impl IEditorExportPlugin for ThrongExporter {
    fn export_begin(&mut self, _: PackedStringArray, _: bool, _: GString, _: u32) {
        let stale = sources::stale_banks();
        if let Some(mut files) = EditorInterface::singleton().get_resource_filesystem().filter(|_| !stale.is_empty()) {
            files.reimport_files(&stale);
        }
    }

    fn get_name(&self) -> GString {
        "Throng".into()
    }

    // The bindings require these three, which are not called for a plugin that customises nothing.
    fn customize_resource(&mut self, _: Gd<Resource>, _: GString) -> Option<Gd<Resource>> {
        None
    }

    fn customize_scene(&mut self, _: Gd<Node>, _: GString) -> Option<Gd<Node>> {
        None
    }

    fn get_customization_configuration_hash(&self) -> u64 {
        0
    }
}
