// Throng's GPU crowds. The shader that takes this in defines:
//
//     fn throng_texel(index: u32) -> vec2<u32>            // one element of `gpu::table`
//     fn throng_instance(index: u32) -> ThrongInstance    // one element of `gpu::Instances`
//
// A matrix here holds the three rows of an affine transform, so `vec4(position, 1.0) * matrix` moves a point.

struct ThrongInstance {
    pose: vec4<u32>,
    // Its actor's place in the list that was prepared.
    actor: u32,
    mesh: u32,
    point: u32,
    seat: u32,
}

const THRONG_NONE = 0xffffffffu;
const THRONG_IDENTITY = mat3x4<f32>(1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0);

// The transform `first` and then `second`.
fn throng_product(second: mat3x4<f32>, first: mat3x4<f32>) -> mat3x4<f32> {
    return mat4x4<f32>(first[0], first[1], first[2], vec4(0.0, 0.0, 0.0, 1.0)) * second;
}

fn throng_floats(at: u32) -> vec4<f32> {
    return bitcast<vec4<f32>>(vec4(throng_texel(at), throng_texel(at + 1u)));
}

fn throng_matrix(at: u32) -> mat3x4<f32> {
    return mat3x4<f32>(throng_floats(at), throng_floats(at + 2u), throng_floats(at + 4u));
}

fn throng_integers(at: u32) -> vec4<f32> {
    return vec4<f32>(bitcast<vec4<i32>>(throng_texel(at).xxyy << vec4(16u, 0u, 16u, 0u)) >> vec4(16u));
}

// One matrix of a finished clip, between the two frames around a phase.
fn throng_sample(clip: u32, phase: u32, joint: u32) -> mat3x4<f32> {
    let frames = throng_texel(clip * 3u);
    let steps = bitcast<vec2<f32>>(throng_texel(clip * 3u + 1u)).xxxy;
    let stride = throng_texel(clip * 3u + 2u).x;
    let place = f32(phase >> 8u) / 16777215.0 * f32(frames.y - 1u);
    let frame = min(u32(place), frames.y - 2u);
    let late = place - f32(frame);
    let at = frames.x + frame * stride + joint * 3u;
    return mat3x4<f32>(
        mix(throng_integers(at), throng_integers(at + stride), late) * steps,
        mix(throng_integers(at + 1u), throng_integers(at + stride + 1u), late) * steps,
        mix(throng_integers(at + 2u), throng_integers(at + stride + 2u), late) * steps,
    );
}

// One matrix of a skinned instance's palette.
fn throng_joint(pose: vec4<u32>, joint: u32) -> mat3x4<f32> {
    let first = throng_sample(pose.x, pose.z, joint);
    let share = f32((pose.z & 255u) | ((pose.w & 255u) << 8u)) / 65535.0;
    if share == 0.0 {
        return first;
    }
    return first * (1.0 - share) + throng_sample(pose.y, pose.w, joint) * share;
}

// From an instance's model to its actor's own space.
fn throng_place(index: u32) -> mat3x4<f32> {
    var place = THRONG_IDENTITY;
    var at = index;
    var model = throng_instance(at);
    while (model.seat & 65535u) != 0u {
        if model.point != THRONG_NONE {
            place = throng_product(throng_matrix(model.point), place);
        }
        let joint = model.seat >> 16u;
        at -= model.seat & 65535u;
        model = throng_instance(at);
        if joint != 65535u {
            let bind = throng_matrix(throng_texel(model.pose.x * 3u + 2u).y + joint * 6u);
            place = throng_product(throng_joint(model.pose, joint), throng_product(bind, place));
        }
    }
    return place;
}

// From a vertex of an instance's mesh, skinned or rigid, to its actor's own space.
fn throng_vertex(index: u32, joints: vec4<u32>, weights: vec4<f32>) -> mat3x4<f32> {
    let pose = throng_instance(index).pose;
    if pose.x == THRONG_NONE {
        return throng_place(index);
    }
    var skin = mat3x4<f32>();
    for (var influence = 0; influence < 4; influence++) {
        if weights[influence] > 0.0 {
            skin += throng_joint(pose, joints[influence]) * weights[influence];
        }
    }
    return throng_product(throng_place(index), skin);
}
