//! A crowd that a graph drives crosses hilly ground by root motion, with its feet planted.
//!
//!     cargo run --release --example hills [PICTURE.png]
//!
//! The game only sets each soldier's speed and says where the ground is. The graph, which is
//! `sandbox/src/hills/marcher.animgraph.json`, picks the gait, and its `footGrounding` node bends the legs.

use throng::ultraviolet::Vec2;
use throng::{Bank, Crowd, Events, Frame, Spawn, Visible, ms};
use throng_sandbox::battle::standing;
use throng_sandbox::hills::{self, FEET, sole_gap};

const FILES: usize = 10;
const SOLDIERS: usize = 20 * FILES;
const TURNS: usize = 100;
const TURN_MS: u64 = 100;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // A game would bake ahead of time, and call `Bank::open`.
    let bank = Bank::from_bytes(hills::bake()?.bytes())?;
    let (graph, rig) = (bank.graph_info(bank.graph("marcher")?)?, bank.rig("marcher.glb")?);
    let (speed, feet) = (graph.parameter("Speed")?, [bank.joint(rig, FEET[0])?, bank.joint(rig, FEET[1])?]);
    let ankles = [bank.name(FEET[0])?, bank.name(FEET[1])?];

    let mut crowd = Crowd::new(bank.clone());
    let (mut actors, mut places) = (Vec::new(), Vec::new());
    for index in 0..SOLDIERS {
        actors.push(crowd.spawn(Spawn::from(graph.id()).seed(index as u64))?);
        let (rank, file) = ((index / FILES) as f32, (index % FILES) as f32);
        places.push(standing(Vec2::new(-2.6 * rank - 0.7 * file, -2.0 * file), Vec2::unit_x()));
    }

    let (mut events, mut frame, mut visible, mut ground) = (Events::new(), Frame::new(), Vec::new(), Vec::new());
    let (mut gaps, mut strayed) = (Vec::new(), (0.0, 0));
    for turn in 0..TURNS {
        // They set off rank by rank. The near files walk, and the far ones run.
        for (index, &actor) in actors.iter().enumerate().filter(|(index, _)| index / FILES + index % 3 == turn) {
            crowd.graph(actor)?.set_float(speed, 1.3 + 0.03 * (index % FILES).pow(2) as f32)?;
        }
        crowd.advance(ms(TURN_MS), &mut events)?;

        let span = crowd.span();
        for time in (20..=TURN_MS).step_by(20).map(|elapsed| span.start() + ms(elapsed)) {
            // Root motion moves a soldier on the level, and the game stands him on the ground.
            visible.clear();
            let mut worlds = Vec::new();
            for (&actor, &place) in actors.iter().zip(&places) {
                worlds.push(hills::on_ground(span.root_motion(actor, span.start(), time)?.applied_to(place)));
                visible.push(Visible::new(actor, worlds[actor.index()]));
            }

            // One batch of questions and answers for all feet. A renderer would then plan and evaluate the frame.
            ground.clear();
            ground.extend(
                span.ground_probes(time, &visible, &mut frame)?.iter().map(|probe| hills::ground(probe.position)),
            );
            frame.set_ground(&ground)?;

            // A socket has no corrections, so it tells which feet the clips plant, and where those would be.
            strayed = (0.0, 0);
            for (index, &corrected) in span.corrected_joints(time, &visible, &feet, &mut frame)?.iter().enumerate() {
                let foot = span.socket(actors[index / 2], ankles[index % 2], time)?;
                let level = sole_gap(foot, |_, _| 0.0);
                if level < 0.005 {
                    let gap = sole_gap(worlds[index / 2] * foot, hills::height).abs();
                    strayed = if gap > strayed.0 { (gap, index / 2) } else { strayed };
                    gaps.push([gap, sole_gap(corrected, hills::height).abs(), level.abs()]);
                }
            }
        }
        span.apply_root_motion(&actors, &mut places)?;
    }

    let covered = places[0].translation().x;
    println!("{SOLDIERS} soldiers marched for {}; the first covered {covered:.2} m at 1.3 m/s", crowd.now());
    println!("How far {} planted feet were above or below the ground:", gaps.len());
    for (way, label) in ["without grounding", "with grounding", "were it level"].into_iter().enumerate() {
        gaps.sort_by(|a, b| a[way].total_cmp(&b[way]));
        let [median, most, worst] = [50, 95, 100].map(|share| gaps[(gaps.len() - 1) * share / 100][way] * 1e3);
        println!("  {label:17}  median {median:5.1} mm, 95% within {most:5.1} mm, worst {worst:5.1} mm");
    }

    let path = std::env::args().nth(1).unwrap_or_else(|| "throng-hills.png".into());
    let near = (visible[strayed.1], hills::on_ground(places[strayed.1]).translation());
    std::fs::write(&path, hills::picture(crowd.span(), crowd.now(), &visible, near, &mut frame)?.to_png()?)?;
    println!("Wrote {path}: the crowd, and the soldier who needs it most without and with grounding");
    Ok(())
}
