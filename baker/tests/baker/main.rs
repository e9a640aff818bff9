//! The baker, tested through its public API on files that the tests make.

mod bad_gltf;
mod bounds;
mod bvh;
mod cache;
mod collada;
mod compression;
mod curves;
mod decoder;
mod everyday_files;
mod everyday_rigs;
mod fbx;
mod figure;
mod gltf_file;
mod inputs;
mod meshes;
mod mirroring;
mod model_file;
mod ozz;
mod retargeting;
mod rigs;
mod samples;
mod settings;
mod settings_file;
mod shared_rigs;
mod trees;
mod zero_ad;
