//! How much larger today's boxes are than the true ones.

use crate::on_today::Army;
use crate::{Banks, Outcome, Size, percentile};
use std::collections::HashMap;
use today::Transform;

/// Skins every vertex of an army, checks that its unit's box holds it, and prints the ratios of the diagonals.
pub fn report(banks: &Banks, size: Size) -> Outcome {
    let mut scene = Army::new(banks, size)?.scene;
    scene.visible = scene.actors.iter().map(|&actor| today::Visible::new(actor, Transform::IDENTITY)).collect();
    scene.draw()?;
    let mut true_boxes = HashMap::new();
    for draw in scene.frame.draws() {
        let Some(mesh) = draw.mesh() else { continue };
        let matrices = draw.palette().map(|numbers| scene.palettes[numbers].as_chunks::<12>().0);
        for vertex in scene.crowd.bank().mesh_info(mesh)?.vertices() {
            let skinned = matrices.map_or(Transform::IDENTITY.transform_point(vertex.position), |matrices| {
                let moved =
                    |joint: u16| Transform::from_array(matrices[usize::from(joint)]).transform_point(vertex.position);
                vertex.joints.into_iter().zip(vertex.weights).map(|(joint, weight)| moved(joint) * weight).sum()
            });
            let point = draw.world().transform_point(skinned);
            let (min, max) = true_boxes.entry(draw.actor()).or_insert((point, point));
            (*min, *max) = (point.min_by_component(*min), point.max_by_component(*max));
        }
    }
    let mut ratios = Vec::new();
    for (actor, (min, max)) in true_boxes {
        let given = scene.crowd.span().bounds(actor)?;
        if (given.min() - min).max_by_component(max - given.max()).component_max() > 0.0 {
            return Err(format!("{given:?} of {actor} does not hold {min:?} to {max:?}").into());
        }
        ratios.push(f64::from((given.max() - given.min()).mag() / (max - min).mag()));
    }
    let [median, ninetieth] = [50, 90].map(|percent| percentile(&mut ratios, percent));
    println!(
        "today's box over the true one, {} units: median {median:.2}, 90th percentile {ninetieth:.2}",
        size.actors
    );
    Ok(())
}
