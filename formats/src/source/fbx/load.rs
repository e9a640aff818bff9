//! Has `ufbx` parse a file, within limits.

use super::{Read, ascii};
use crate::source::{Place, SourceError, text};
use ufbx::{ErrorType, WarningType};

/// The bytes of memory that any file may unpack to, and what each of its own bytes adds.
const BASE_MEMORY: usize = 128 << 20;
const MEMORY_PER_BYTE: usize = 100;
const MAX_DEPTH: u32 = 1024;

pub fn parse(file: &str, bytes: &[u8]) -> Read<ufbx::SceneRoot> {
    let binary = bytes.starts_with(b"Kaydara FBX Binary");
    let text = if binary { None } else { Some(text::decode(file, bytes)?) };
    if let Some(text) = &text {
        ascii::check(file, text)?;
    }
    let memory_limit = bytes.len().saturating_mul(MEMORY_PER_BYTE).saturating_add(BASE_MEMORY);
    let allocator = || ufbx::AllocatorOpts { memory_limit, ..Default::default() };
    let options = ufbx::LoadOpts {
        temp_allocator: allocator(),
        result_allocator: allocator(),
        file_format: ufbx::FileFormat::Fbx,
        load_external_files: false,
        ignore_embedded: true,
        skip_skin_vertices: true,
        skip_mesh_parts: true,
        // Nothing else tells a `Limb` from a `LimbNode`.
        retain_dom: true,
        node_depth_limit: MAX_DEPTH,
        // The wrapper hands out every string as a `str` without checking it.
        unicode_error_handling: ufbx::UnicodeErrorHandling::ReplacementCharacter,
        ..Default::default()
    };
    let fault = |message: String| SourceError::new(file, Place::File, message);
    let source = ufbx::load_memory(text.as_deref().map_or(bytes, str::as_bytes), options);
    // `Error::info` panics on a name that was cut inside a letter, so only the kind of error is used.
    let source = source.map_err(|error| {
        fault(match error.type_ {
            ErrorType::EmptyFile => "it is empty".into(),
            ErrorType::TruncatedFile if binary => "it ends too soon; it may have been cut short".into(),
            ErrorType::NodeDepthLimit => format!("its nodes nest deeper than the limit of {MAX_DEPTH}"),
            ErrorType::UnsupportedVersion => "its version of FBX is not read; export it as FBX 2020".into(),
            ErrorType::MemoryLimit | ErrorType::OutOfMemory => {
                format!("it unpacks to more than {} MiB, the limit for a file of this size", memory_limit >> 20)
            }
            _ => "it is damaged, or is not an FBX file; export it again".into(),
        })
    })?;
    if source.nodes.count < 2 {
        return Err(fault("it holds no nodes; it may be damaged, or have been exported with nothing selected".into()));
    }
    Ok(source)
}

/// What was mended, and what is left out.
pub fn warnings(file: &str, source: &ufbx::Scene) -> Vec<SourceError> {
    let met = |kind: WarningType| source.metadata.warnings.iter().any(|warning| warning.type_ == kind);
    // Paths and comments are often in a local code page, which does no harm.
    let names = source.nodes.iter().map(|it| &it.element).chain(source.anim_stacks.iter().map(|it| &it.element));
    let mended = names.map(|element| &element.name).any(|name| name.contains('\u{fffd}'));
    let cases = [
        (mended, "some of its names are not UTF-8, and have \u{fffd} in place of those letters"),
        (met(WarningType::IndexClamped), "a mesh refers to vertices that it lacks, and uses its last instead"),
        (met(WarningType::TruncatedArray), "a mesh has too few normals, colours or texture coordinates"),
        (met(WarningType::DuplicateObjectId), "two of its objects have the same id, so links may be wrong"),
        (source.blend_deformers.count > 0, "its blend shapes are skipped"),
        (source.cache_deformers.count > 0, "its geometry caches are skipped"),
        (source.nurbs_surfaces.count > 0, "its NURBS surfaces are skipped; convert them to polygons"),
        (source.constraints.count > 0, "its constraints are skipped; bake the animation when you export it"),
    ];
    cases.iter().filter(|(met, _)| *met).map(|(_, message)| SourceError::new(file, Place::File, *message)).collect()
}
