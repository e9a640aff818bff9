//! Writes the built-in soldiers into a Godot project's folder, as art for the editor to import.
//!
//! `cargo run --features art --example art demo` leaves `demo/army/` and `demo/army.bank.toml`.

use std::path::PathBuf;
use throng_sandbox::army;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let project = PathBuf::from(std::env::args_os().nth(1).ok_or("give the folder of a Godot project")?);
    let folder = project.join("army");
    // That file tells Godot not to import the models as scenes too.
    let files = army::files().into_iter().chain([(".gdignore".into(), Vec::new())]);
    army::save(files, &folder).map_err(|error| format!("{}: {error}", folder.display()))?;
    Ok(std::fs::write(project.join("army.bank.toml"), "")?)
}
