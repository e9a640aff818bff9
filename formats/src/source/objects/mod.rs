//! Smart objects: tags, animation databases, helper sets and levels.
