//! Has `ufbx` parse a file, within limits.

use super::{Read, ascii};
use crate::source::{Place, SourceError, text};
use ufbx::{Element, ElementType, ErrorType, LoadOpts, ProgressCb, ProgressResult, WarningType};

/// The bytes of memory that any file may unpack to, and what each of its own bytes adds.
const BASE_MEMORY: usize = 128 << 20;
const MEMORY_PER_BYTE: usize = 100;
const MAX_DEPTH: u32 = 1024;
/// The size of a binary header. A text file has a longer comment in its place.
const FIRST_RECORD: usize = 27;

pub fn parse(file: &str, bytes: &[u8]) -> Read<ufbx::SceneRoot> {
    let binary = bytes.starts_with(b"Kaydara FBX Binary");
    let text = if binary { None } else { Some(text::decode(file, bytes)?) };
    if let Some(text) = &text {
        ascii::check(file, text)?;
    }
    let memory_limit = bytes.len().saturating_mul(MEMORY_PER_BYTE).saturating_add(BASE_MEMORY);
    let bytes = text.as_deref().map_or(bytes, str::as_bytes);
    // `Error::info` panics on a name that was cut inside a letter, so only the kind of error is used.
    // A file that is sound but for an embedded image is read without its images.
    let loaded = match ufbx::load_memory(bytes, LoadOpts { ignore_embedded: false, ..options(memory_limit) }) {
        Ok(source) => Ok(source),
        Err(_) => ufbx::load_memory(bytes, options(memory_limit)),
    };
    let source = loaded.map_err(|error| {
        let whole = |message: String| SourceError::new(file, Place::File, message);
        let place = || match read_until_it_fails(bytes, memory_limit) {
            Some(offset) if binary => Place::Byte(offset as u64),
            Some(offset) => Place::Line(bytes[..offset].iter().filter(|&&byte| byte == b'\n').count() as u32 + 1),
            None => Place::File,
        };
        match error.type_ {
            ErrorType::EmptyFile => whole("it is empty".into()),
            ErrorType::NodeDepthLimit => whole(format!("its nodes nest deeper than the limit of {MAX_DEPTH}")),
            ErrorType::UnsupportedVersion => whole("its version of FBX is not read; export it as FBX 2020".into()),
            ErrorType::MemoryLimit | ErrorType::OutOfMemory => {
                whole(format!("it unpacks to more than {} MiB, the limit for a file of this size", memory_limit >> 20))
            }
            ErrorType::TruncatedFile if binary => {
                SourceError::new(file, place(), "it ends too soon; it may have been cut short")
            }
            _ => match place() {
                Place::File => whole("it is damaged, or is not an FBX file; export it again".into()),
                place => SourceError::new(file, place, "it is damaged here or in a record before; export it again"),
            },
        }
    })?;
    if source.nodes.count < 2 {
        let message = "it holds no nodes; it may be damaged, or have been exported with nothing selected";
        return Err(SourceError::new(file, Place::File, message));
    }
    Ok(source)
}

/// An error of `ufbx` has no place, so the file is parsed once more with a report of progress at every byte. `None` if
/// that tells nothing, because it got nowhere or to the end.
fn read_until_it_fails(bytes: &[u8], memory_limit: usize) -> Option<usize> {
    let mut offset = 0;
    let mut note = |progress: &ufbx::Progress| {
        offset = offset.max(progress.bytes_read as usize);
        ProgressResult::Continue
    };
    let options =
        LoadOpts { progress_cb: ProgressCb::Mut(&mut note), progress_interval_hint: 1, ..options(memory_limit) };
    ufbx::load_memory(bytes, options).err()?;
    Some(offset).filter(|offset| (FIRST_RECORD..bytes.trim_ascii_end().len()).contains(offset))
}

fn options<'a>(memory_limit: usize) -> LoadOpts<'a> {
    let allocator = || ufbx::AllocatorOpts { memory_limit, ..Default::default() };
    LoadOpts {
        temp_allocator: allocator(),
        result_allocator: allocator(),
        file_format: ufbx::FileFormat::Fbx,
        load_external_files: false,
        ignore_embedded: true,
        // Blender keeps metalness and roughness in the properties of a Phong shader.
        use_blender_pbr_material: true,
        skip_skin_vertices: true,
        skip_mesh_parts: true,
        // Nothing else tells a `Limb` from a `LimbNode`.
        retain_dom: true,
        node_depth_limit: MAX_DEPTH,
        // The wrapper hands out every string as a `str` without checking it.
        unicode_error_handling: ufbx::UnicodeErrorHandling::ReplacementCharacter,
        ..Default::default()
    }
}

/// What was mended, and what is left out, each at the first object that shows it.
pub fn warnings(file: &str, source: &ufbx::Scene) -> Vec<SourceError> {
    let met = |kind: WarningType| {
        let warning = source.metadata.warnings.iter().find(|warning| warning.type_ == kind)?;
        Some((*source.elements).get(warning.element_id as usize).map_or(Place::File, |element| place_of(element)))
    };
    // Paths and comments are often in a local code page, which does no harm.
    let mut named = source.nodes.iter().map(|it| &it.element).chain(source.anim_stacks.iter().map(|it| &it.element));
    let mended = named.find(|element| element.name.contains('\u{fffd}')).map(place_of);
    let first = |kind: ElementType| source.elements.iter().find(|element| element.type_ == kind).map(|it| place_of(it));
    let cases = [
        (mended, "some of the file's names are not UTF-8, and have \u{fffd} in place of those letters"),
        (met(WarningType::IndexClamped), "a mesh refers to vertices that it lacks, and uses its last instead"),
        (met(WarningType::TruncatedArray), "a mesh has too few normals, colours or texture coordinates"),
        (met(WarningType::DuplicateObjectId), "two objects have the same id, so links may be wrong"),
        (first(ElementType::CacheDeformer), "geometry caches are skipped"),
        (first(ElementType::NurbsSurface), "NURBS surfaces are skipped; convert them to polygons"),
        (first(ElementType::Constraint), "constraints are skipped; bake the animation when you export it"),
    ];
    cases.into_iter().filter_map(|(place, message)| Some(SourceError::new(file, place?, message))).collect()
}

/// An artist knows a shape by the node that it is on, and the shape itself often has no name.
fn place_of(element: &Element) -> Place {
    let mut names = element.instances.iter().map(|node| &node.element.name).chain([&element.name]);
    names.find(|name| !name.is_empty()).map_or(Place::File, |name| Place::Part(format!("object `{:.100}`", &**name)))
}
