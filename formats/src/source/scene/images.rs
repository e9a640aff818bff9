//! Finds the images of a model file, and reads each once.

use super::{Image, extension};
use crate::source::files::{is_absolute, tidy};
use crate::source::nearness::stem;
use crate::source::{Files, Place, SourceError};
use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

/// The largest image that is carried.
pub const MAX_IMAGE_BYTES: u64 = 256 << 20;
/// The most that the images of one model file may add up to.
const MAX_TOTAL_BYTES: u64 = 1 << 30;

/// A media type, with its files' endings and the bytes that they may start with.
type Kind = (&'static str, &'static [&'static str], &'static [&'static [u8]]);

const KINDS: [Kind; 14] = [
    ("image/png", &["png"], &[b"\x89PNG"]),
    ("image/jpeg", &["jpg", "jpeg"], &[b"\xff\xd8\xff"]),
    ("image/ktx2", &["ktx2"], &[b"\xabKTX 20"]),
    ("image/ktx", &["ktx"], &[b"\xabKTX 11"]),
    ("image/vnd-ms.dds", &["dds"], &[b"DDS "]),
    ("image/webp", &["webp"], &[b"RIFF"]),
    ("image/gif", &["gif"], &[b"GIF8"]),
    ("image/bmp", &["bmp"], &[b"BM"]),
    ("image/tiff", &["tif", "tiff"], &[b"II*\0", b"MM\0*"]),
    ("image/vnd.adobe.photoshop", &["psd"], &[b"8BPS"]),
    ("image/x-exr", &["exr"], &[b"\x76\x2f\x31\x01"]),
    ("image/vnd.radiance", &["hdr"], &[b"#?RADIANCE"]),
    ("image/avif", &["avif"], &[]),
    ("image/x-tga", &["tga"], &[]),
];

/// What an image's first bytes say that it is, or else the ending of its name. Empty if neither tells.
pub fn media_type(name: &str, bytes: &[u8]) -> &'static str {
    let by_content = KINDS.iter().find(|(.., starts)| starts.iter().any(|start| bytes.starts_with(start)));
    let by_name = || KINDS.iter().find(|(_, endings, _)| endings.contains(&extension(name).as_str()));
    by_content.or_else(by_name).map_or("", |kind| kind.0)
}

/// Checks that a file can be an image.
///
/// # Errors
/// Why it cannot.
pub fn check_image(bytes: &[u8]) -> Result<(), &'static str> {
    if bytes.starts_with(b"version https://git-lfs") {
        return Err("it is a Git LFS pointer and not the file itself; run `git lfs pull`");
    }
    if bytes.is_empty() { Err("it is empty") } else { Ok(()) }
}

/// The contents of a `data:` URI. `None` if it is of another kind.
pub fn decode_data_uri(uri: &str) -> Option<Result<Vec<u8>, String>> {
    uri.get(..5).filter(|scheme| scheme.eq_ignore_ascii_case("data:"))?;
    let Some((kind, data)) = uri.split_once(',') else { return Some(Err("its data URI has no comma".into())) };
    let mut data: Vec<u8> = percent_encoding::percent_decode_str(data).collect();
    if !kind.to_ascii_lowercase().ends_with(";base64") {
        return Some(Ok(data));
    }
    data.retain(|byte| !byte.is_ascii_whitespace());
    let lenient = GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent);
    let decoded = GeneralPurpose::new(&base64::alphabet::STANDARD, lenient).decode(data);
    Some(decoded.map_err(|error| format!("its data URI is not valid base64: {error}")))
}

/// The last part of a path that may have either slash.
pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// The images of one model file. One that cannot be had keeps its name, and gets a note in place of its bytes.
pub struct Images<'a> {
    /// The model file, as messages name it.
    file: &'a str,
    /// Its path among `files`.
    path: &'a str,
    /// `None` if the model came by itself, so that there is nowhere to look.
    files: Option<&'a Files>,
    /// The external images, by name.
    known: HashMap<String, Arc<Image>>,
    embedded_names: HashSet<String>,
    bytes_left: u64,
    /// For [`Scene::surface_notes`](super::Scene::surface_notes).
    pub notes: Vec<SourceError>,
}

impl<'a> Images<'a> {
    pub fn new(file: &'a str, path: &'a str, files: Option<&'a Files>) -> Self {
        let (known, embedded_names, notes) = Default::default();
        Self { file, path, files, known, embedded_names, bytes_left: MAX_TOTAL_BYTES, notes }
    }

    /// Notes what is lost of a `part` of the file.
    pub fn note(&mut self, part: impl Into<String>, message: impl Into<String>) {
        self.notes.push(SourceError::new(self.file, Place::Part(part.into()), message));
    }

    /// An image that the model file holds, or fails to for the given reason. `declared` is the media type that the file
    /// gives it, if any.
    pub fn embedded(&mut self, own_name: &str, declared: &str, bytes: Result<&[u8], String>) -> Arc<Image> {
        let mut name = format!("{}#{own_name}", self.path);
        while !self.embedded_names.insert(name.clone()) {
            name += &format!("#{}", self.embedded_names.len());
        }
        let bytes = bytes.and_then(|bytes| self.admit(bytes).map(|()| bytes.into()));
        self.image(name, declared, bytes)
    }

    /// The image at a URI, which may hold it. `own_name` is for one that does.
    pub fn at_uri(&mut self, uri: &str, own_name: &str, declared: &str) -> Arc<Image> {
        if let Some(data) = decode_data_uri(uri) {
            return self.embedded(own_name, declared, data.as_deref().map_err(String::clone));
        }
        let path = uri.strip_prefix("file://").or(uri.strip_prefix("file:")).unwrap_or(uri);
        // Some exporters write a name with a per cent sign in it as it is.
        self.external(&[&percent_encoding::percent_decode_str(path).decode_utf8_lossy(), path], declared)
    }

    /// The image in another file. `written` has at least one path for it, the most likely first.
    pub fn external(&mut self, written: &[&str], declared: &str) -> Arc<Image> {
        let places = Vec::from_iter(written.iter().flat_map(|written| self.places(written)));
        let find = |place: &String| self.files.map_or(Ok(None), |files| files.find(place));
        let found = places.iter().find_map(|place| find(place).ok().flatten());
        let name = found.clone().unwrap_or_else(|| tidy(&places[0]));
        if let Some(known) = self.known.get(&name) {
            return known.clone();
        }
        let bytes = match self.files.zip(found) {
            Some((files, path)) => {
                files.read_shared(&path, MAX_IMAGE_BYTES.min(self.bytes_left)).map_err(|error| error.message)
            }
            None => Err(find(&places[0]).err().map_or("there is no such file".into(), |error| error.message)),
        };
        let bytes = bytes.and_then(|bytes| self.admit(&bytes).map(|()| bytes));
        let image = self.image(name.clone(), declared, bytes);
        self.known.entry(name).or_insert(image).clone()
    }

    /// Where among the inputs the file may be. Exporters write paths of the artist's own machine, and the images then
    /// travel beside the model. An absolute path is never followed, so that art gives the same bank everywhere.
    fn places(&self, written: &str) -> Vec<String> {
        let (name, mut places) = (file_name(written), Vec::new());
        if !is_absolute(written) && !written.contains("://") {
            places.push(written.into());
        }
        places.push(name.into());
        let last_folder = written.rsplit(['/', '\\']).nth(1).filter(|it| !it.is_empty() && !it.contains(':'));
        let unpacked = format!("{}.fbm", stem(self.path));
        let folders = last_folder.into_iter().chain([&*unpacked, "textures", "../textures"]);
        places.extend(folders.map(|folder| format!("{folder}/{name}")));
        places.iter().map(|place| Files::beside(self.path, place)).collect()
    }

    /// Counts an image against the limits, or says why it is not carried.
    fn admit(&mut self, bytes: &[u8]) -> Result<(), String> {
        let size = bytes.len() as u64;
        check_image(bytes)?;
        if size > MAX_IMAGE_BYTES.min(self.bytes_left) {
            let [each, all] = [MAX_IMAGE_BYTES, MAX_TOTAL_BYTES].map(|limit| limit >> 20);
            return Err(format!("it is {size} bytes long; the limit is {each} MiB each, and {all} MiB for a model"));
        }
        self.bytes_left -= size;
        Ok(())
    }

    fn image(&mut self, name: String, declared: &str, bytes: Result<Arc<[u8]>, String>) -> Arc<Image> {
        if let Err(cause) = &bytes {
            self.note(format!("image `{name:.200}`"), format!("the bank has only its name, since {cause}"));
        }
        let bytes = bytes.ok();
        let known = media_type(&name, bytes.as_deref().unwrap_or_default());
        Arc::new(Image { media_type: if known.is_empty() { declared } else { known }.into(), name, bytes })
    }
}
