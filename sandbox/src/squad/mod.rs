//! Generated art for a squad on an anim tree.
