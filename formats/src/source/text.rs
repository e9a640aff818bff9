//! Bytes to text, for every reader of a text format.

use super::{Place, SourceError};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

/// The detector takes a hint as an internet domain. A name or two cannot tell the Latin code pages apart, so the hint
/// asks for the commonest of them. Other scripts are recognised all the same.
const WESTERN_DOMAIN: &[u8] = b"fr";

/// Reads UTF-8, UTF-16 with a byte order mark, or the legacy encoding that a web browser would take the bytes for.
/// Lines end in `\n` afterwards, whatever they ended in.
///
/// # Errors
/// The bytes break the encoding that their mark claims, or are not text.
pub fn decode(file: &str, bytes: &[u8]) -> Result<String, SourceError> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // It weighs every byte that it is given in some twenty encodings, and ASCII words say nothing about any of them.
    for word in bytes.split_inclusive(|&byte| byte < b'0').filter(|word| !word.is_ascii()) {
        detector.feed(word, false);
    }
    detector.feed(&[], true);
    let (text, encoding, is_malformed) = detector.guess(Some(WESTERN_DOMAIN), Utf8Detection::Allow).decode(bytes);
    let fault = |cause: &str| Err(SourceError::new(file, Place::File, format!("{cause}; save it as UTF-8 text")));
    if text.contains('\0') {
        return fault("it holds zero bytes, so it is binary, UTF-32, or UTF-16 without a byte order mark");
    } else if is_malformed {
        return fault(&format!("it starts as {} but does not go on so", encoding.name()));
    }
    Ok(normalize_line_endings::normalized(text.chars()).collect())
}

#[cfg(test)]
mod tests {
    use super::decode;

    #[test]
    fn text_reads_the_same_however_it_was_saved() {
        let clean = "<épée prix='3 €'/>\nb\n";
        let utf16 = |text: &str, order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect::<Vec<_>>();
        let marked = format!("\u{feff}{clean}");
        for saved in [
            clean.into(),
            marked.clone().into(),
            clean.replace('\n', "\r\n").into(),
            clean.replace('\n', "\r").into(),
            utf16(&marked, u16::to_le_bytes),
            utf16(&marked, u16::to_be_bytes),
            b"<\xe9p\xe9e prix='3 \x80'/>\r\nb\r\n".to_vec(),
        ] {
            assert_eq!(decode("a", &saved).unwrap(), clean, "{saved:?}");
        }
    }

    #[test]
    fn names_in_other_code_pages_keep_their_letters() {
        for (encoding, text) in [
            (encoding_rs::SHIFT_JIS, "ROOT センター\nJOINT 上半身\nJOINT 左ひじ\n"),
            (encoding_rs::WINDOWS_1251, "ROOT таз\nJOINT позвоночник\nJOINT голова\n"),
        ] {
            assert_eq!(decode("a", &encoding.encode(text).0).unwrap(), text);
        }
    }

    #[test]
    fn bytes_that_are_not_text_are_refused() {
        for bytes in [&b"PK\x03\x04\0\0a"[..], b"<\0a\0", b"\xff\xfe<\0a", b"\xef\xbb\xbf\xe9", b"\xff\xfe\0\0<\0\0\0"]
        {
            assert!(decode("a", bytes).unwrap_err().message.contains("save it as UTF-8"), "{bytes:?}");
        }
    }
}
