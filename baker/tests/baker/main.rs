//! The baker, tested through its public API on files that the tests make.

mod bad_gltf;
mod bounds;
mod bvh;
mod collada;
mod compression;
mod curves;
mod decoder;
mod fbx;
mod gltf_file;
mod inputs;
mod meshes;
mod model_file;
mod ozz;
mod rigs;
mod samples;
mod settings;
mod zero_ad;
