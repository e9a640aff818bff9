//! Cost against the count of actors, as an SVG picture.

use plotters::prelude::*;

/// One line of a plot.
#[derive(Clone, Debug)]
pub struct Series {
    /// What the legend calls it.
    pub label: String,
    /// Counts of actors, each with its nanoseconds for an actor.
    pub points: Vec<(f64, f64)>,
}

/// Okabe and Ito's colours, which most colour-blind readers can tell apart.
const COLOURS: [(u8, u8, u8); 7] =
    [(213, 94, 0), (0, 114, 178), (0, 158, 115), (204, 121, 167), (230, 159, 0), (86, 180, 233), (0, 0, 0)];
const LEGEND_LINE: i32 = 19;

/// The text of an SVG file, with both axes logarithmic and the legend beside them.
///
/// # Errors
/// If the drawing library fails.
pub fn plot(title: &str, series: &[Series]) -> Result<String, Box<dyn std::error::Error + Send + Sync>> {
    let range = |of: fn(&(f64, f64)) -> f64| {
        let all = || series.iter().flat_map(|series| &series.points).map(of);
        let (least, most) = (all().fold(1e9, f64::min).max(0.01), all().fold(1.0, f64::max));
        (least.min(most) / 1.4..most * 1.4).log_scale()
    };
    let mut svg = String::new();
    let height = (series.len() as u32 * LEGEND_LINE as u32 + 80).max(440);
    let whole = SVGBackend::with_string(&mut svg, (980, height)).into_drawing_area();
    whole.fill(&WHITE)?;
    let (left, legend) = whole.split_horizontally(690);
    let mut chart = ChartBuilder::on(&left)
        .caption(title, ("sans-serif", 18))
        .margin(14)
        .x_label_area_size(44)
        .y_label_area_size(62)
        .build_cartesian_2d(range(|point| point.0), range(|point| point.1))?;
    let whole_number = |number: &f64| format!("{number:.0}");
    let mut mesh = chart.configure_mesh();
    mesh.x_desc("actors").y_desc("ns for each actor (median)").label_style(("sans-serif", 14));
    mesh.x_label_formatter(&whole_number)
        .y_label_formatter(&whole_number)
        .light_line_style(RGBColor(238, 238, 238))
        .draw()?;
    for (place, series) in series.iter().enumerate() {
        let (red, green, blue) = COLOURS[place % COLOURS.len()];
        // Once the colours are used up, the lines get fainter.
        let style = RGBColor(red, green, blue).mix(1.0 / (1 + place / COLOURS.len()) as f64).stroke_width(2);
        chart.draw_series(LineSeries::new(series.points.iter().copied(), style.filled()).point_size(3))?;
        let y = 56 + place as i32 * LEGEND_LINE;
        legend.draw(&PathElement::new([(0, y), (22, y)], style))?;
        legend.draw(&Text::new(series.label.as_str(), (28, y - 6), ("sans-serif", 14)))?;
    }
    whole.present()?;
    drop((chart, left, legend, whole));
    Ok(svg)
}
