//! The army's paints.

/// sRGB as `0xRRGGBB`. The next bit up marks a colour that the renderer multiplies by the team's.
pub type Colour = u32;

const TINTED: Colour = 1 << 24;

pub const TEAM: Colour = TINTED | 0xffffff;
pub const TEAM_DARK: Colour = TINTED | 0xb4b4b4;
pub const STEEL: Colour = 0xc3cad2;
pub const BLADE: Colour = 0xe9eef2;
pub const MAIL: Colour = 0x7f8892;
pub const BRASS: Colour = 0xdcae4a;
pub const LEATHER: Colour = 0x8a5a34;
pub const DARK_LEATHER: Colour = 0x4b3324;
pub const WOOD: Colour = 0xa87c4a;
pub const CUT_WOOD: Colour = 0xe2c48e;
pub const BARK: Colour = 0x654630;
pub const LINEN: Colour = 0xece2c8;
pub const WOOL: Colour = 0x6f6555;
pub const STRAW: Colour = 0xddbf6e;
pub const SOOT: Colour = 0x26211f;

/// As glTF wants a vertex colour, with an alpha of 0 where the team's colour shows.
pub fn linear(colour: Colour) -> [f32; 4] {
    let [tinted, red, green, blue] = colour.to_be_bytes();
    let decode = |byte: u8| match f32::from(byte) / 255.0 {
        value @ ..=0.04045 => value / 12.92,
        value => libm::powf((value + 0.055) / 1.055, 2.4),
    };
    [decode(red), decode(green), decode(blue), f32::from(1 - tinted)]
}
