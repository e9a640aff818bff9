//! Pose corrections.
