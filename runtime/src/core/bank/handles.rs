//! Handles: names resolved once, so that no hot call takes a string.

use std::num::NonZeroU32;

/// A few bits of a bank's content hash, which tell its handles from another bank's.
pub(crate) type Tag = NonZeroU32;

macro_rules! handles {
    ($($(#[$doc:meta])* $handle:ident in $($table:ident).+, $what:literal;)*) => {$(
        $(#[$doc])*
        ///
        /// It is valid for every bank with the same content, and is refused by any other.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $handle {
            pub(crate) index: u32,
            tag: $crate::core::bank::Tag,
        }

        impl $handle {
            #[inline]
            pub(crate) fn new(tag: $crate::core::bank::Tag, index: u32) -> Self {
                Self { index, tag }
            }

            /// A small number that no other such thing in the bank has, for a game's own arrays. Clips leave gaps, so
            /// size an array by the highest.
            pub fn index(self) -> usize {
                self.index as usize
            }

            /// For the C interface, and not promised to stay: its bank's tag and its index.
            #[doc(hidden)]
            pub fn to_parts(self) -> [u32; 2] {
                [self.tag.get(), self.index]
            }

            /// For the C interface, and not promised to stay.
            #[doc(hidden)]
            pub fn from_parts([tag, index]: [u32; 2]) -> Option<Self> {
                Some(Self { index, tag: $crate::core::bank::Tag::new(tag)? })
            }

            /// The index, if the handle is this bank's.
            #[inline]
            pub(crate) fn checked(self, bank: &$crate::Bank) -> $crate::Result<u32> {
                if self.tag == bank.tag() && self.index() < bank.tables().$($table).+.len() {
                    Ok(self.index)
                } else {
                    Err($crate::Error::new($crate::ErrorKind::ForeignHandle, concat!("the ", $what, " is another bank's; look it up in this one")))
                }
            }
        }
    )*};
}
pub(crate) use handles;

handles! {
    /// A hierarchy of joints.
    RigId in rigs, "rig";
    /// Keys for the joints of one rig.
    ClipId in clips, "clip";
    /// Something to draw, skinned or rigid.
    MeshId in meshes, "mesh";
    /// How a part of a mesh looks.
    MaterialId in surfaces.materials, "material";
    /// An image file that a texture shows.
    ImageId in surfaces.images, "image";
    /// An entity template: a model with its speeds, attack times and sounds.
    UnitId in units, "unit";
    /// An actor XML file: a body, a prop or a missile, with its variants.
    ModelId in models, "model";
    /// An anim tree.
    TreeId in trees.trees, "tree";
    /// An animation graph.
    GraphId in graphs.graphs, "graph";
    /// The name of a state, variant, marker, joint, prop point or sound group.
    Name in names, "name";
}

/// The handle for an index that may be `NONE`.
#[inline]
pub(crate) fn optional<H>(tag: Tag, index: u32, new: fn(Tag, u32) -> H) -> Option<H> {
    (index != throng_formats::bank::NONE).then(|| new(tag, index))
}
