//! A level's navmesh and colliders, and its smart objects' validator.
