//! The viewer and the GPU crowds' shaders, on a real driver. `.ci/viewer` installs a software one and runs these.

mod controllers;
mod drafts;
mod figure;
mod generated;
mod gpu_drivers;
mod gpu_game;
mod gpu_scenes;
mod interface;
mod looks;
mod origins;
mod program;
mod shaders;
mod unit_files;
mod user;
