//! Bytes to text, for every reader of a text format.

use super::{Place, SourceError};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use std::borrow::Cow;

/// Reads UTF-8 or UTF-16, each with or without a byte order mark, and takes anything else for Windows-1252. Lines end
/// in `\n` afterwards, whatever they ended in.
///
/// # Errors
/// The bytes break the encoding that they claim, or are not text.
pub fn decode<'a>(file: &str, bytes: &'a [u8]) -> Result<Cow<'a, str>, SourceError> {
    let fault = |cause: &str| SourceError::new(file, Place::File, format!("{cause}; save it as UTF-8 text"));
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or_else(|| (guess(bytes), 0));
    let text = encoding.decode_without_bom_handling_and_without_replacement(&bytes[mark..]);
    let text = text.ok_or_else(|| fault(&format!("it starts as {} but does not go on so", encoding.name())))?;
    // Some tools pad a file with zeros or end it with Ctrl-Z, and some add a mark to a file that has one.
    let clean = text.trim_start_matches('\u{feff}').trim_end_matches(['\0', '\u{1a}']);
    if clean.contains('\0') {
        return Err(fault("it holds zero bytes, so it is binary or in an encoding that is not read"));
    }
    if clean.len() == text.len() && !text.contains('\r') {
        return Ok(text);
    }
    Ok(clean.replace("\r\n", "\n").replace('\r', "\n").into())
}

/// Every format that we read starts with an ASCII character, whose other byte in UTF-16 is zero.
fn guess(bytes: &[u8]) -> &'static Encoding {
    match bytes {
        [0, 1..=127, ..] => UTF_16BE,
        [1..=127, 0, ..] => UTF_16LE,
        _ if std::str::from_utf8(bytes).is_ok() => UTF_8,
        _ => WINDOWS_1252,
    }
}

#[cfg(test)]
mod tests {
    use super::decode;

    #[test]
    fn text_reads_the_same_however_it_was_saved() {
        let clean = "<é €/>\nb\n";
        let utf16 = |text: &str, order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect::<Vec<_>>();
        let marked = format!("\u{feff}{clean}");
        for saved in [
            clean.into(),
            marked.clone().into(),
            format!("\u{feff}{marked}\u{1a}").into(),
            clean.replace('\n', "\r\n").into(),
            clean.replace('\n', "\r").into(),
            utf16(clean, u16::to_le_bytes),
            utf16(clean, u16::to_be_bytes),
            utf16(&marked, u16::to_le_bytes),
            utf16(&marked, u16::to_be_bytes),
            b"<\xe9 \x80/>\r\nb\r\n".to_vec(),
        ] {
            assert_eq!(decode("a", &saved).unwrap(), clean, "{saved:?}");
        }
    }

    #[test]
    fn bytes_that_are_not_text_are_refused() {
        for bytes in [&b"PK\x03\x04\0\0a"[..], b"\xff\xfe<\0a", b"\xef\xbb\xbf\xe9", b"\xff\xfe\0\0<\0\0\0a\0\0\0"] {
            assert!(decode("a", bytes).unwrap_err().message.contains("save it as UTF-8"), "{bytes:?}");
        }
    }
}
