//! The demo's film: the built-in army's battle, drawn from Throng's palettes and draw records.

use crate::battle::{Battle, Setup, standing};
use crate::picture::{Camera, Image, Vertex, View};
use rayon::prelude::*;
use std::time::Duration;
use throng::ultraviolet::{Vec2, Vec3};
use throng::{ActorId, Bank, Draw, Frame, MeshInfo, Palettes, Result, Span, Spawn, Time, Visible};

/// Frames in a second of film.
pub const FRAME_RATE: u32 = 20;
const SIZE: [u16; 2] = [792, 360];
/// Of the two armies.
pub(crate) const COLOURS: [[u8; 3]; 2] = [[52, 104, 214], [205, 50, 42]];
const CAMERA: Camera = Camera { eye: [-13.5, 9.5, 17.5], target: [0.3, 0.0, 0.0], field_of_view: 25.0 };
/// Where trees stand, as x and z. The first two have a woodcutter at work.
const TREES: [[f32; 2]; 8] =
    [[6.5, 8.6], [-4.5, -9.5], [-7., -13.], [-1., -14.], [4., -12.5], [13., -10.], [17., -2.], [16., 5.]];

/// Draws the records of a frame that was planned for a time in a span, each in the colour that `team` gives its actor.
///
/// # Errors
/// If the records are not of that span and time.
pub fn photograph(
    view: &View,
    (span, time): (&Span, Time),
    draws: &[Draw],
    palettes: &Palettes,
    team: impl Fn(ActorId) -> [u8; 3],
) -> Result<Image> {
    let mut canvas = view.canvas();
    let mut vertices = Vec::new();
    for draw in draws {
        let Some(mesh) = draw.mesh().map(|mesh| span.bank().mesh_info(mesh)).transpose()? else { continue };
        vertices.clear();
        vertices.extend(mesh.vertices().map(|throng::Vertex { position, normal, joints, weights, colour, .. }| {
            Vertex { position, normal, joints, weights, colour }
        }));
        if mesh.morph_targets().len() > 0 {
            morph(&mut vertices, &mesh, span.morph_weights(draw.actor(), draw.model(), time)?);
        }
        let palette = draw.palette().map(|floats| palettes[floats].as_chunks().0);
        canvas.draw(vertices.iter().copied(), mesh.triangles(), palette, &draw.world().to_array(), team(draw.actor()));
    }
    Ok(canvas.finish())
}

/// Takes a mesh's vertices, which have each morph target at its default weight, to these weights.
fn morph(vertices: &mut [Vertex], mesh: &MeshInfo, weights: impl Iterator<Item = f32>) {
    for (target, weight) in mesh.morph_targets().zip(weights) {
        let moved =
            |from: [f32; 3], by: [f32; 3]| Vec3::from(from) + Vec3::from(by) * (weight - target.default_weight());
        for delta in target.deltas() {
            let Some(vertex) = vertices.get_mut(delta.vertex as usize) else { continue };
            vertex.position = moved(vertex.position, delta.position).into();
            vertex.normal = moved(vertex.normal, delta.normal).into();
        }
    }
    for vertex in vertices {
        vertex.normal = glam::Vec3::from(vertex.normal).normalize_or_zero().into();
    }
}

/// Plans, evaluates and draws some actors at a time in a span.
pub(crate) fn pose_and_photograph(
    view: &View,
    (span, time): (&Span, Time),
    visible: &[Visible],
    frame: &mut Frame,
    team: impl Fn(ActorId) -> [u8; 3],
) -> Result<Image> {
    let mut palettes = Palettes::new();
    let draws = span.plan(time, visible, frame)?.evaluate(&mut palettes)?;
    photograph(view, (span, time), draws, &palettes, team)
}

/// The battle of the built-in army's untextured units, which are those that the film can show.
///
/// # Errors
/// If the bank is not the built-in army's.
pub fn muster(bank: &Bank, setup: Setup) -> Result<Battle> {
    Battle::among(bank, setup, |unit| crate::army::UNITS.contains(&unit))
}

/// Fights a battle with the built-in army, at the edge of a wood, and films it for so long.
///
/// # Errors
/// If the bank is not the built-in army's.
pub fn shoot(bank: &Bank, setup: Setup, length: Duration) -> Result<(Battle, Vec<Image>)> {
    let mut battle = muster(bank, setup)?;
    let scenery = plant_wood(&mut battle, bank)?;
    let view = View::new(&CAMERA, SIZE, 2, battle.soldier_height());
    let times: Vec<Time> = (0..)
        .map(|frame| Time::ZERO + Duration::from_secs(frame) / FRAME_RATE)
        .take_while(|&time| time < Time::ZERO + length)
        .collect();
    let (mut images, mut left) = (Vec::new(), &times[..]);
    while !left.is_empty() {
        battle.play_turn()?;
        let (now, later) = left.split_at(left.partition_point(|&time| time < battle.crowd().now()));
        let film = now.par_iter().map(|&time| {
            let mut visible = Vec::new();
            battle.list_visible(time, &mut visible);
            visible.extend(&scenery);
            pose_and_photograph(&view, (battle.crowd().span(), time), &visible, &mut Frame::new(), |actor| {
                battle.army_of(actor).map_or([150, 130, 90], |army| COLOURS[army])
            })
        });
        images.extend(film.collect::<Result<Vec<_>>>()?);
        left = later;
    }
    Ok((battle, images))
}

fn plant_wood(battle: &mut Battle, bank: &Bank) -> Result<Vec<Visible>> {
    let (crowd, mut scenery) = (battle.crowd_mut(), Vec::new());
    for (seed, place) in (0..).zip(TREES.map(Vec2::from)) {
        let tree = crowd.spawn(Spawn::from(bank.unit(crate::army::TREE)?).seed(seed))?;
        scenery.push(Visible::new(tree, standing(place, Vec2::unit_y())));
        if seed < 2 {
            let facing = Vec2::new(place.x.signum(), 0.0);
            let woodcutter = crowd.spawn(Spawn::from(bank.unit("units/woodcutter")?).seed(seed))?;
            crowd.unit(woodcutter)?.play(bank.name("gather_tree")?, 1.0)?;
            scenery.push(Visible::new(woodcutter, standing(place - facing * 1.05, facing)));
        }
    }
    Ok(scenery)
}
