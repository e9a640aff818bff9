//! Takes a body to a store of its own, where a job can resolve it, and tells what has changed.

use super::{Bodies, Body};

impl Bodies {
    /// Makes a copy of one of the bodies of `source` the only one, and gives its index.
    pub fn hold_alone(&mut self, source: &Self, index: u32) -> u32 {
        let mut body = source.bodies[index];
        self.bodies.clear();
        self.indices.clear();
        self.props.clear();
        self.indices.move_in(&mut body.names, &source.indices);
        self.indices.move_in(&mut body.hidden, &source.indices);
        self.props.move_in(&mut body.props, &source.props);
        self.bodies.insert(body)
    }

    /// What a body must become, now that its copy in `alone` has had a turn; none if it is unchanged. Jobs take no command
    /// that changes a body's lists.
    pub fn changed_in(&self, index: u32, alone: &Self) -> Option<Body> {
        let old = &self.bodies[index];
        Some(Body { names: old.names, props: old.props, hidden: old.hidden, ..alone.bodies[0] })
            .filter(|new| new != old)
    }
}
