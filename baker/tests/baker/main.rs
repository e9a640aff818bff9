//! The baker, tested through its public API on files that the tests make.

mod bad_gltf;
mod bounds;
mod compression;
mod curves;
mod decoder;
mod gltf_file;
mod inputs;
mod meshes;
mod ozz;
mod rigs;
mod samples;
mod settings;
mod zero_ad;
