//! Coloured primitives and labels in plan view, and their SVG.

use crate::xml::escaped;
use glam::DVec2;
use std::fmt::Write;

const UNITS_PER_METRE: f64 = 100.0;
/// The most pixels across that a viewer is asked to open the picture with.
const WIDEST: f64 = 6400.0;
/// Room for labels around what is drawn, in metres.
const MARGIN: f64 = 1.8;

/// As `#rrggbb`.
pub type Colour = &'static str;

/// Lengths are in metres.
pub enum Shape {
    /// Its corners.
    Polygon(Vec<DVec2>),
    /// With its radius.
    Disc(DVec2, f64),
    /// With its width.
    Line([DVec2; 2], f64),
    /// From the left end of its baseline, with its height.
    Label(DVec2, f64, String),
}

/// One coloured shape of a plan.
pub struct Primitive {
    /// What it stands for, as its SVG class.
    pub class: &'static str,
    /// Where it is.
    pub shape: Shape,
    /// As `#rrggbb`.
    pub colour: Colour,
    /// How fully a polygon or a disc is filled, from 0 to 1.
    pub fill: f64,
}

impl Shape {
    /// The points that place it.
    pub fn points(&self) -> &[DVec2] {
        match self {
            Self::Polygon(points) => points,
            Self::Line(points, _) => points,
            Self::Disc(point, _) | Self::Label(point, ..) => std::slice::from_ref(point),
        }
    }
}

/// Shows the ground around `framed`, with +Y at the top. Later primitives cover earlier ones.
pub fn write<'a>(
    primitives: impl Iterator<Item = &'a Primitive>,
    framed: impl Iterator<Item = &'a Primitive>,
) -> String {
    let points = framed.flat_map(|primitive| primitive.shape.points()).map(|&point| [point; 2]);
    let [low, high] = points.reduce(|[low, high], [point, _]| [low.min(point), high.max(point)]).unwrap_or_default();
    let size = (high - low + 2.0 * MARGIN) * UNITS_PER_METRE;
    let (pixels, mut svg) = ((size * (WIDEST / size.max_element()).min(1.0)).ceil(), String::new());
    let at = |point: &DVec2| (DVec2::new(point.x - low.x, high.y - point.y) + MARGIN) * UNITS_PER_METRE;
    let length = |metres: &f64| metres * UNITS_PER_METRE;
    let _ = writeln!(
        svg,
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}" viewBox="0 0 {2:.0} {3:.0}" font-family="sans-serif">
<rect width="{2:.0}" height="{3:.0}" fill="#55595e"/>"##,
        pixels.x, pixels.y, size.x, size.y
    );
    for Primitive { class, shape, colour, fill } in primitives {
        let filled = || format!(r#"class="{class}" fill="{colour}" fill-opacity="{fill}" stroke="{colour}""#);
        let points =
            || Vec::from_iter(shape.points().iter().map(at).map(|at| format!("{:.1},{:.1}", at.x, at.y))).join(" ");
        let DVec2 { x, y } = shape.points().first().map(at).unwrap_or_default();
        let _ = match shape {
            Shape::Polygon(_) => writeln!(svg, r#"<polygon {} points="{}"/>"#, filled(), points()),
            Shape::Disc(_, radius) => {
                writeln!(svg, r#"<circle {} cx="{x:.1}" cy="{y:.1}" r="{:.1}"/>"#, filled(), length(radius))
            }
            Shape::Line(_, width) => {
                writeln!(
                    svg,
                    r#"<polyline class="{class}" stroke="{colour}" stroke-width="{:.1}" points="{}"/>"#,
                    length(width),
                    points()
                )
            }
            Shape::Label(_, height, text) => {
                let (size, text) = (length(height), escaped(text));
                writeln!(
                    svg,
                    r#"<text class="{class}" fill="{colour}" x="{x:.1}" y="{y:.1}" font-size="{size:.1}">{text}</text>"#
                )
            }
        };
    }
    svg + "</svg>\n"
}
