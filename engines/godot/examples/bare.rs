//! The crowd of `bench/bench.gd` on the bare runtime, which that script runs to compare. It prints the CPU time of a frame
//! in microseconds.
//!
//! Usage: `bare BANK COUNT FRAMES POSE_TABLE_BELOW`

use cpu_time::ProcessTime;
use std::time::Duration;
use throng::ultraviolet::{Mat4, Vec3, projection};
use throng::{Bank, Camera, Crowd, Events, Frame, Playback, Spawn, Tier, Transform, Visible};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let Ok([bank, count, frames, table_below]) = <[String; 4]>::try_from(Vec::from_iter(std::env::args().skip(1)))
    else {
        return Err("usage: bare BANK COUNT FRAMES POSE_TABLE_BELOW".into());
    };
    let (bank, count, frames, table_below) =
        (Bank::open(bank)?, count.parse::<u32>()?, frames.parse()?, table_below.parse()?);
    let walk = bank.clip_info(bank.clip("Walking_A")?)?;
    let side = f64::from(count).sqrt().ceil() as u32;
    let (mut crowd, mut actors) = (Crowd::new(bank.clone()), Vec::new());
    for number in 0..count {
        let knight = crowd.spawn(Spawn::from(bank.unit("Knight")?).driver(throng::DriverId::Clips))?;
        let start = walk.duration().mul_f64(f64::from(number) / f64::from(count));
        crowd.plain(knight)?.play(Playback::new(walk.id()).looping().starting_at(start))?;
        let position = [number % side, 0, number / side].map(|steps| 2.0 * steps as f32);
        actors.push(Visible::new(knight, Transform::from_translation(position)));
    }
    let middle = Vec3::new(side as f32, 0.0, side as f32);
    let view = Mat4::look_at(middle + Vec3::new(0.0, 1.5, 2.0) * side as f32, middle, Vec3::unit_y());
    let camera = Camera::new(projection::perspective_gl(75f32.to_radians(), 16.0 / 9.0, 0.05, 4000.0) * view, 1080.0);
    let (mut frame, mut events) = (Frame::new(), Events::new());
    if table_below > 0.0 {
        frame.set_tiers(&[Tier::FULL, Tier::FULL.snapped(60).below_pixels(table_below)])?;
    }
    let mut play = |frames: u32| -> throng::Result<Duration> {
        let start = ProcessTime::now();
        for _ in 0..frames {
            crowd.advance(Duration::from_micros(16_667), &mut events)?;
            let list = crowd.span().draw(crowd.now(), &actors, &[camera], &mut frame)?;
            assert_eq!(list.shown().len(), actors.len(), "the camera must see them all");
        }
        Ok(start.elapsed() / frames)
    };
    play(20)?;
    println!("{}", play(frames)?.as_secs_f64() * 1e6);
    Ok(())
}
