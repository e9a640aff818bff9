//! `throng-viewer`: the viewer in a window, or a picture or a film of it.

use clap::{Parser, ValueEnum};
use eframe::{egui, egui_wgpu};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;
use throng_sandbox::picture::animated_gif;
use throng_viewer::{Gpu, MOST_SOLDIERS, Offscreen, Outcome, Overlays, Source, Start, Viewer};

const FRAME_RATE: u32 = 25;
/// A film's frames are all held until its colours are chosen.
const MOST_FILM_PIXELS: u64 = 1 << 30;

/// Shows Throng's units, clips, trees and graphs, and edits unit files.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// A bank or a level; or model files, folders and mods, which bake as one [default: the built-in army]
    inputs: Vec<PathBuf>,
    /// Import settings for each model and clip, as TOML; repeatable
    #[arg(long, value_name = "FILE")]
    settings: Vec<PathBuf>,
    /// Bakes only this template of a mod; repeatable
    #[arg(long = "unit", value_name = "TEMPLATE")]
    units: Vec<String>,
    /// Lets a file refer to others outside its input's folder
    #[arg(long)]
    allow_outside: bool,
    /// The unit, clip, tree, graph or level's object to show [default: the first]
    #[arg(long, value_name = "NAME")]
    show: Option<String>,
    /// The unit's state [default: idle], or the node that a tree plays
    #[arg(long)]
    state: Option<String>,
    /// Selects a variant of the unit; repeatable
    #[arg(long = "variant", value_name = "NAME")]
    variants: Vec<String>,
    /// Picks the unit's other variants at random [default: its default ones]
    #[arg(long)]
    seed: Option<u64>,
    /// Starts so far in
    #[arg(long, value_name = "SECONDS", default_value = "0", value_parser = seconds)]
    time: Duration,
    /// Shows a battle of so many soldiers: up to 50000, or with --gpu up to 1000000
    #[arg(long, value_name = "SOLDIERS", value_parser = clap::value_parser!(u32).range(2..=MOST_SOLDIERS[1] as i64))]
    battle: Option<u32>,
    /// Keeps the battle on the GPU, which poses, culls and batches all but the nearest soldiers
    #[arg(long = "gpu", requires = "battle")]
    is_on_gpu: bool,
    /// Where the camera is, in degrees; 0,0 is in front
    #[arg(long, value_name = "YAW,PITCH", allow_hyphen_values = true, value_parser = view)]
    view: Option<[f32; 2]>,
    /// What to draw over the actor
    #[arg(long, value_delimiter = ',')]
    overlay: Vec<Overlay>,
    /// Stands a target so far in front of a unit that attacks
    #[arg(long, value_name = "DISTANCE", value_parser = distance)]
    range: Option<f32>,
    /// Draws meshes at this level of detail, or at their coarsest [default: 0; in a battle, by the error on the screen]
    #[arg(long, value_name = "N")]
    level: Option<usize>,
    /// Shows the scene alone, with no panels
    #[arg(long)]
    bare: bool,
    /// The size of the window or the picture
    #[arg(long, value_name = "WIDTHxHEIGHT", default_value = "1280x800", value_parser = size)]
    size: [u16; 2],
    /// Writes a PNG picture, and opens no window
    #[arg(long, value_name = "FILE.png")]
    screenshot: Option<PathBuf>,
    /// Writes a GIF film, and opens no window
    #[arg(long, value_name = "FILE.gif")]
    record: Option<PathBuf>,
    /// The film's length
    #[arg(long, default_value = "4", value_parser = seconds, requires = "record")]
    seconds: Duration,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Overlay {
    Skeleton,
    Points,
    Bounds,
    Trail,
}

fn distance(text: &str) -> Result<f32, &'static str> {
    text.parse()
        .ok()
        .filter(|distance| (0.0..=10_000.0).contains(distance))
        .ok_or("it must be a number from 0 to 10000")
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.0..=3600.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("it must be a number from 0 to 3600")
}

fn pair<T: std::str::FromStr>(text: &str, between: char) -> Option<[T; 2]> {
    text.split_once(between).and_then(|(first, second)| Some([first.trim().parse().ok()?, second.trim().parse().ok()?]))
}

fn view(text: &str) -> Result<[f32; 2], &'static str> {
    let angles = pair::<f32>(text, ',').filter(|[yaw, pitch]| yaw.is_finite() && pitch.abs() <= 90.0);
    angles.ok_or("it must be two angles such as -40,15, the second from -90 to 90")
}

fn size(text: &str) -> Result<[u16; 2], &'static str> {
    let sides = pair(text, 'x').filter(|sides| sides.iter().all(|side| (16..=4096).contains(side)));
    sides.ok_or("it must be two numbers from 16 to 4096, such as 1280x800")
}

struct Window(Viewer);

impl eframe::App for Window {
    fn update(&mut self, context: &egui::Context, frame: &mut eframe::Frame) {
        // After a stall the animation goes on from where it was.
        let elapsed =
            if context.current_pass_index() == 0 { context.input(|input| input.stable_dt).min(0.25) } else { 0.0 };
        self.0.ui(context, Duration::from_secs_f32(elapsed));
        frame.wgpu_render_state().into_iter().for_each(|state| self.0.paint(&mut state.renderer.write()));
    }
}

fn open_window(gpu: Gpu, start: Start, size: [u16; 2]) -> Outcome {
    let Gpu { instance, adapter, device, queue } = gpu.clone();
    let wgpu_setup = egui_wgpu::WgpuSetupExisting { instance, adapter, device, queue }.into();
    let options = eframe::NativeOptions {
        viewport: egui::ViewportBuilder::default().with_inner_size(size.map(f32::from)).with_drag_and_drop(true),
        wgpu_options: egui_wgpu::WgpuConfiguration { wgpu_setup, ..Default::default() },
        ..Default::default()
    };
    let create: eframe::AppCreator = Box::new(move |context| {
        let state = context.wgpu_render_state.as_ref().ok_or("the window has no GPU")?;
        Ok(Box::new(Window(Viewer::new(&gpu, &mut state.renderer.write(), start))))
    });
    eframe::run_native("Throng viewer", options, create).map_err(|error| {
        // winit starts with the place in its own source.
        let error = error.to_string();
        let cause =
            error.split_once(".rs:").and_then(|(_, rest)| rest.split_once(": ")).map_or(&*error, |(_, cause)| cause);
        format!("no window can be opened ({}); --screenshot and --record need none", cause.trim_end_matches('.')).into()
    })
}

fn write(screen: &Offscreen, path: &Path, bytes: &[u8]) -> Outcome {
    screen.viewer.error().map_or(Ok(()), Err)?;
    throng_baker::replace_file(path, bytes)
        .map_err(|error| format!("{}: cannot be written: {error}", path.display()).into())
}

fn run(arguments: Arguments) -> Outcome {
    let Arguments { inputs, settings, units, show, state, seed, time, battle, view, overlay, bare, .. } = arguments;
    let Arguments { size, screenshot, record, seconds, variants, range, level, allow_outside, is_on_gpu, .. } =
        arguments;
    let battle = battle.map(|soldiers| soldiers as usize);
    if !is_on_gpu && battle > Some(MOST_SOLDIERS[0]) {
        return Err(format!("a battle of more than {} soldiers needs --gpu", MOST_SOLDIERS[0]).into());
    }
    let frames = ((seconds.as_secs_f64() * f64::from(FRAME_RATE)).round() as u64).max(1);
    if record.is_some() && frames * u64::from(size[0]) * u64::from(size[1]) > MOST_FILM_PIXELS {
        return Err("that film would not fit in memory; give a smaller --size or fewer --seconds".into());
    }
    for (path, extension) in [(&screenshot, "png"), (&record, "gif")] {
        if let Some(path) =
            path.as_ref().filter(|path| !path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension)))
        {
            return Err(format!(
                "{} would be a {}; end its name in .{extension}",
                path.display(),
                extension.to_uppercase()
            )
            .into());
        }
    }
    let [skeleton, points, bounds, trail] =
        [Overlay::Skeleton, Overlay::Points, Overlay::Bounds, Overlay::Trail].map(|one| overlay.contains(&one));
    let (source, overlays) =
        (Source { inputs, settings, units, allow_outside }, Overlays { skeleton, points, bounds, trail });
    let (gpu, paused) = (Gpu::open()?, screenshot.is_some() || record.is_some());
    let start = Start {
        source,
        show,
        state,
        variants,
        seed,
        time,
        paused,
        battle,
        is_on_gpu,
        view,
        overlays,
        range,
        level,
        bare,
    };
    if !paused {
        return open_window(gpu, start, size);
    }
    let mut screen = Offscreen::new(&gpu, start, size)?;
    screen.viewer.error().map_or(Ok(()), Err)?;
    // The panels tell of the drawing before them: how long it took, and which textures it could not read.
    if !bare {
        screen.picture()?;
        screen.settle();
    }
    if let Some(path) = screenshot {
        let picture = screen.picture()?.to_png()?;
        write(&screen, &path, &picture)?;
    }
    if let Some(path) = record {
        screen.viewer.set_playing(true);
        let film = (0..frames).map(|frame| {
            screen.step(if frame == 0 { Duration::ZERO } else { Duration::from_secs(1) / FRAME_RATE }, Vec::new());
            screen.picture()
        });
        let film = animated_gif(&film.collect::<Outcome<Vec<_>>>()?, FRAME_RATE)?;
        write(&screen, &path, &film)?;
    }
    Ok(())
}

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(fault) => {
            eprintln!("error: {fault}");
            ExitCode::FAILURE
        }
    }
}
