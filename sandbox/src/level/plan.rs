//! The plan of a verified level.

use super::shapes::Block;
use super::svg::{self, Colour, Primitive, Shape};
use super::terrain::body;
use super::{Level, Placed, entry_tags, in_file_axes, stance};
use glam::{DVec2, DVec3};
use throng::smart_object::{Answer, Fault, LeadReport, Resolution, Variant, Verdict};
use throng_formats::source::objects::folded;

const GREEN: Colour = "#00ff00";
const RED: Colour = "#ff0000";
const YELLOW: Colour = "#ffff00";
const BLUE: Colour = "#0000ff";
const VIOLET: Colour = "#ee82ee";
const YELLOW_GREEN: Colour = "#9acd32";
const ORANGE: Colour = "#ffa500";
const WHITE: Colour = "#ffffff";
const PINK: Colour = "#ffc4b8";
const GROUND: Colour = "#97a3ad";
const SOLID: Colour = "#1d1f22";

/// Free ends of one lead that are so near each other are one point.
const SAME_POINT: f64 = 0.01;
/// The height of a helper's text.
const SMALL: f64 = 0.05;

// The layers, from the bottom up. Where leads or points share a place, a failure lies on top.
const TERRAIN: usize = 0;
const LINES: usize = 1;
const LEADS: usize = 2;
const INVALID_LEADS: usize = 3;
const POINTS: usize = 4;
const FAILED_POINTS: usize = 5;
const LABELS: usize = 6;

/// The room that a list of text takes beside its start.
const COLUMN: f64 = 1.4;

/// What a plan shows.
#[derive(Clone, Debug, Default)]
pub struct PlanOptions {
    /// The names of the only objects to draw; with none, all are.
    pub selection: Vec<String>,
    /// Items such as `SitDown:front,fast`, joined by `;`. Unless it is empty, only variants that fit one are drawn.
    pub animations: String,
    /// Every helper where its file puts it, sub helpers too.
    pub helper_positions: bool,
    /// No invalid leads.
    pub only_valid: bool,
    /// No list of animations at each lead.
    pub omit_text: bool,
    /// How far from each free end the navmesh may be.
    pub tolerances: bool,
    /// The same, not filled.
    pub tolerance_outlines: bool,
    /// Each variant's way, and its nearest point of the navmesh.
    pub all_solutions: bool,
    /// Where actors touch colliders.
    pub intersections: bool,
    /// The same, with the colliders' names.
    pub intersection_names: bool,
    /// Raises leads and points up the page by so many metres.
    pub z_offset: f64,
    /// The width in metres of the line from something raised to where it is.
    pub link_width: f64,
}

/// A plan that is being drawn, object by object.
pub struct Plan<'a> {
    level: &'a Level,
    options: PlanOptions,
    /// Fragments and their tags, in lower case.
    filter: Vec<(String, Vec<String>)>,
    layers: [Vec<Primitive>; LABELS + 1],
    /// For the object in hand, where lists of text start and where their next lines go.
    columns: Vec<[DVec2; 2]>,
}

fn colour_of(fault: Fault) -> Colour {
    match fault.as_str() {
        "InvalidMNM" => YELLOW_GREEN,
        "InvalidAnimation" => ORANGE,
        "InvalidCollisions" => BLUE,
        _ => RED,
    }
}

fn forward(yaw: f64) -> DVec2 {
    let (sin, cos) = libm::sincos(yaw);
    DVec2::new(-sin, cos)
}

impl<'a> Plan<'a> {
    /// The level's navmesh and colliders, with no objects yet.
    pub fn new(level: &'a Level, options: PlanOptions) -> Self {
        let items = options.animations.split(';').map(folded).filter(|item| !item.trim().is_empty()).map(|item| {
            let (fragment, tags) = item.split_once(':').unwrap_or((&item, ""));
            (
                fragment.trim().into(),
                tags.split(',').map(str::trim).filter(|tag| !tag.is_empty()).map(Into::into).collect(),
            )
        });
        let mut plan =
            Self { level, filter: items.collect(), options, layers: Default::default(), columns: Vec::new() };
        for polygon in &level.terrain.polygons {
            plan.draw(
                TERRAIN,
                "navmesh",
                Shape::Polygon(polygon.corners.iter().map(|corner| corner.truncate()).collect()),
                GROUND,
                0.35,
            );
        }
        for (block, ..) in &level.terrain.colliders {
            plan.draw(TERRAIN, "collider", Shape::Polygon(block.corners().into()), SOLID, 0.4);
        }
        plan
    }

    /// What is wrong with the names in the filter of animations.
    pub fn unknown_names(&self) -> impl Iterator<Item = throng::Error> {
        let bank = &self.level.bank;
        self.filter.iter().flat_map(|(fragment, tags)| {
            bank.fragment(fragment).err().into_iter().chain(tags.iter().filter_map(|tag| bank.fragment_tag(tag).err()))
        })
    }

    fn draw(&mut self, layer: usize, class: &'static str, shape: Shape, colour: Colour, fill: f64) {
        self.layers[layer].push(Primitive { class, shape, colour, fill });
    }

    fn label(&mut self, at: DVec2, height: f64, text: String, colour: Colour) {
        self.draw(LABELS, "label", Shape::Label(at, height, text), colour, 1.0);
    }

    /// Where something is drawn, with a line to where it is.
    fn raised(&mut self, position: DVec3) -> DVec2 {
        let ends = [0.0, self.options.z_offset].map(|rise| position.truncate() + DVec2::Y * rise);
        if self.options.z_offset != 0.0 && self.options.link_width > 0.0 {
            self.draw(LINES, "link", Shape::Line(ends, self.options.link_width), WHITE, 1.0);
        }
        ends[1]
    }

    /// Adds a line to the list under a place. Leads may share one.
    fn list(&mut self, place: DVec2, text: String, colour: Colour) {
        let column =
            self.columns.iter().position(|[start, _]| start.distance(place) < COLUMN).unwrap_or(self.columns.len());
        self.columns.resize(self.columns.len().max(column + 1), [place, place + DVec2::new(-0.46, -0.12)]);
        self.columns[column][1].y -= 1.15 * SMALL;
        self.label(self.columns[column][1], SMALL, text, colour);
    }

    /// Draws one object's verification.
    pub fn add(&mut self, placed: &Placed, answer: &Answer) {
        if !self.options.selection.is_empty() && !self.options.selection.contains(&placed.name) {
            return;
        }
        self.columns.clear();
        let at = placed.place.position.truncate()
            + DVec2::new(-0.05 * placed.name.chars().count() as f64, 1.6 + self.options.z_offset);
        self.label(at, 0.2, placed.name.clone(), if answer.is_valid() { WHITE } else { PINK });
        let only_valid = self.options.only_valid;
        answer
            .leads()
            .filter(|lead| !only_valid || lead.verdict() != Verdict::Invalid)
            .for_each(|lead| self.add_lead(&lead));
        let helpers = self.level.helpers.get(&placed.set).filter(|_| self.options.helper_positions);
        for (name, place) in helpers.into_iter().flatten() {
            let at = self.raised((placed.place * *place).position);
            self.draw(POINTS, "helper", Shape::Disc(at, 0.03), WHITE, 0.0);
            self.list(at, name.clone(), WHITE);
        }
    }

    fn shows(&self, resolution: &Resolution) -> bool {
        self.filter.is_empty()
            || self.filter.iter().any(|(fragment, tags)| {
                let own = Vec::from_iter(entry_tags(resolution).into_iter().map(folded));
                *fragment == folded(resolution.fragment()) && tags.iter().all(|tag| own.contains(tag))
            })
    }

    fn add_lead(&mut self, lead: &LeadReport) {
        let ((position, yaw), colour) =
            (stance(lead.location()), if lead.verdict() == Verdict::Invalid { RED } else { GREEN });
        let at = self.raised(position);
        self.draw(
            if colour == RED { INVALID_LEADS } else { LEADS },
            "lead",
            Shape::Polygon(Block::new(at.extend(0.0), DVec3::splat(0.1), yaw).corners().into()),
            colour,
            if colour == RED { 0.9 } else { 0.5 },
        );
        self.draw(LINES, "facing", Shape::Line([at, at + 0.25 * forward(yaw)], 0.02), colour, 1.0);
        self.list(
            at,
            format!("{}: {}", lead.name(), lead.verdict().as_str()),
            if colour == RED { PINK } else { WHITE },
        );

        let (mut points, mut lines) =
            (Vec::<(DVec3, Vec<&Variant>)>::new(), Vec::<(String, Option<Fault>, Vec<&str>)>::new());
        let mut note = |text: String, fault: Option<Fault>, class| match lines
            .iter_mut()
            .find(|line| (&line.0, line.1) == (&text, fault))
        {
            Some(line) => line.2.push(class),
            None => lines.push((text, fault, vec![class])),
        };
        for resolution in Vec::from_iter(lead.resolutions().filter(|resolution| self.shows(resolution))) {
            for variant in resolution.variants() {
                let end = in_file_axes(variant.spot().position);
                match points.iter_mut().find(|(point, _)| point.distance(end) <= SAME_POINT + 1e-9) {
                    Some((_, variants)) => variants.push(variant),
                    None => points.push((end, vec![variant])),
                }
                let tags = entry_tags(&resolution).join("+");
                note(
                    format!("{} {tags} [{}]", resolution.fragment(), variant.option()),
                    variant.fault(),
                    resolution.class(),
                );
                self.add_details(variant);
            }
        }
        // A pair that has no variant at all has no free end either, so it shows on its lead.
        for failure in lead.failures() {
            let tried = Vec::from_iter(failure.resolutions());
            if tried.iter().all(|resolution| resolution.variants().is_empty()) && self.shows(&tried[0]) {
                self.draw(FAILED_POINTS, "point", Shape::Disc(at, 0.05), ORANGE, 1.0);
                note(failure.fragment().into(), tried[0].fault(), failure.class());
            }
        }
        for (point, variants) in points {
            let passing =
                |aligned| variants.iter().any(|variant| variant.fault().is_none() && variant.is_aligned() == aligned);
            let colour = match (passing(true), passing(false)) {
                (true, true) => VIOLET,
                (true, false) => YELLOW,
                (false, true) => BLUE,
                (false, false) => variants[0].fault().map_or(RED, colour_of),
            };
            let at = self.raised(point);
            self.draw(
                if passing(true) || passing(false) { POINTS } else { FAILED_POINTS },
                "point",
                Shape::Disc(at, 0.05),
                colour,
                1.0,
            );
        }
        let lists = !self.options.omit_text;
        for (text, fault, classes) in lines.into_iter().filter(|_| lists) {
            let text = format!(
                "{text} {} {}",
                classes.join(", "),
                fault.map_or("", |fault| &fault.as_str()["Invalid".len()..])
            );
            self.list(at, text.trim_end().into(), if fault.is_some() { PINK } else { WHITE });
        }
    }

    fn add_details(&mut self, variant: &Variant) {
        let (spot, terrain, rise) = (variant.spot(), &self.level.terrain, DVec2::Y * self.options.z_offset);
        let at = in_file_axes(spot.position).truncate() + rise;
        if self.options.tolerances || self.options.tolerance_outlines {
            let fill = if self.options.tolerance_outlines { 0.0 } else { 0.1 };
            self.draw(LINES, "tolerance", Shape::Disc(at, spot.level_tolerance), YELLOW_GREEN, fill);
        }
        if self.options.all_solutions {
            let way = [variant.start(), variant.end()].map(|end| stance(end).0.truncate() + rise);
            self.draw(LINES, "solution", Shape::Line(way, 0.01), variant.fault().map_or(GREEN, colour_of), 1.0);
            if let Some(nearest) = terrain.nearest(spot).map(|nearest| nearest.truncate() + rise) {
                self.draw(LINES, "nearest", Shape::Line([at, nearest], 0.005), WHITE, 1.0);
                self.draw(LINES, "nearest", Shape::Disc(nearest, 0.02), WHITE, 1.0);
            }
        }
        if variant.fault() != Some(Fault::Blocked) {
            return;
        }
        self.draw(
            LINES,
            "collision",
            Shape::Polygon(body(spot).corners().map(|corner| corner + rise).into()),
            BLUE,
            0.0,
        );
        let shows_contacts = self.options.intersections || self.options.intersection_names;
        for ((block, _, name), _) in terrain.hits(spot).into_iter().filter(|_| shows_contacts) {
            let contact = body(spot).contact(block) + rise;
            self.draw(LABELS, "contact", Shape::Disc(contact, 0.025), ORANGE, 1.0);
            if self.options.intersection_names {
                self.label(contact + DVec2::new(0.07, -0.02), SMALL, name.clone(), ORANGE);
            }
        }
    }

    /// What it draws, in the level file's x and y. Later primitives cover earlier ones.
    pub fn into_primitives(self) -> Vec<Primitive> {
        self.layers.into_iter().flatten().collect()
    }

    /// The picture. With a selection, it shows only the ground around those objects.
    pub fn to_svg(&self) -> String {
        let framed = if self.options.selection.is_empty() { &self.layers[..] } else { &self.layers[LEADS..] };
        svg::write(self.layers.iter().flatten(), framed.iter().flatten())
    }
}
