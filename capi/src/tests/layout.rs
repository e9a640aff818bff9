//! What programs that were built against the first header rely on for good.

use super::*;

/// The sizes are those that a C compiler gave.
#[test]
fn a_struct_that_has_no_size_beside_it_never_grows() {
    macro_rules! sizes {
        ($($name:ident: $bytes:literal,)*) => { $(assert_eq!(size_of::<$name>(), $bytes, stringify!($name));)* };
    }
    sizes! {
        ThrongText: 16, ThrongVector: 12, ThrongBounds: 24, ThrongRootMotion: 16, ThrongMarker: 40,
        ThrongTransform: 48, ThrongJoint: 80, ThrongVertex: 60, ThrongAttack: 16, ThrongUnitAttack: 40,
        ThrongAppearance: 16, ThrongTexture: 32, ThrongJointWeight: 24, ThrongEvent: 64, ThrongModel: 40,
        ThrongLayer: 48, ThrongSocket: 32, ThrongPlacement: 64, ThrongTier: 32, ThrongVisible: 64, ThrongPlan: 16,
        ThrongDraw: 112, ThrongRange: 16, ThrongTexel: 8, ThrongInstance: 32, ThrongInstanceAppearance: 24,
        ThrongAim: 24, ThrongNodeInfo: 40, ThrongLiveNode: 32, ThrongParameterInfo: 32, ThrongStateInfo: 40,
        ThrongLiveState: 40, ThrongGates: 2, ThrongProbe: 24, ThrongGround: 16, ThrongRagdollPart: 88,
        ThrongLocation: 56, ThrongObject: 72, ThrongPlace: 16, ThrongVariantInfo: 152, ThrongLeadReport: 72,
        ThrongReplacement: 32, ThrongRefusal: 48, ThrongAngles: 8, ThrongJointTransform: 40, ThrongMorphTarget: 40,
        ThrongMorphDelta: 28, ThrongLevel: 40, ThrongVertexExtras: 28, ThrongPart: 104, ThrongMaterialTexture: 64,
        ThrongCamera: 96, ThrongDrawInstance: 128, ThrongBatch: 72,
    }
}
