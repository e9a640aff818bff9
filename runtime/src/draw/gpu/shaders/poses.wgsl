// Throng's poses, read from the pose table. The shader that takes this in defines:
//
//     fn throng_texel(index: u32) -> vec2<u32>            // one element of the table
//     fn throng_instance(index: u32) -> ThrongInstance    // one model
//
// A matrix here holds the three rows of an affine transform, so `vec4(position, 1.0) * matrix` moves a point.
//
// Drivers inline every call, so each large function is called from one place, in a loop. That compiles many times faster.

struct ThrongInstance {
    pose: vec4<u32>,
    // Its actor's place in the list that was prepared.
    actor: u32,
    mesh: u32,
    point: u32,
    seat: u32,
}

const THRONG_NONE = 0xffffffffu;

fn throng_identity() -> mat3x4<f32> {
    return mat3x4<f32>(vec4(1.0, 0.0, 0.0, 0.0), vec4(0.0, 1.0, 0.0, 0.0), vec4(0.0, 0.0, 1.0, 0.0));
}

// The transform `first` and then `second`.
fn throng_product(second: mat3x4<f32>, first: mat3x4<f32>) -> mat3x4<f32> {
    return mat4x4<f32>(first[0], first[1], first[2], vec4(0.0, 0.0, 0.0, 1.0)) * second;
}

// −1 if a matrix mirrors what it moves, which turns the winding of triangles round. Otherwise 1.
fn throng_handedness(transform: mat3x4<f32>) -> f32 {
    return select(1.0, -1.0, dot(cross(transform[0].xyz, transform[1].xyz), transform[2].xyz) < 0.0);
}

// The same direction with a length of 1. Zero stays zero.
fn throng_unit(direction: vec3<f32>) -> vec3<f32> {
    return direction * inverseSqrt(max(dot(direction, direction), 1e-37));
}

// Where a matrix takes a normal. It stays at right angles to the surface, also under an uneven scale.
fn throng_normal(transform: mat3x4<f32>, normal: vec3<f32>) -> vec3<f32> {
    let x = transform[0].xyz;
    let y = transform[1].xyz;
    let z = transform[2].xyz;
    return throng_unit(normal * mat3x3<f32>(cross(y, z), cross(z, x), cross(x, y))) * throng_handedness(transform);
}

// Where a matrix takes a tangent, whose fourth number is the sign of the bitangent.
fn throng_tangent(transform: mat3x4<f32>, tangent: vec4<f32>) -> vec4<f32> {
    return vec4(throng_unit(vec4(tangent.xyz, 0.0) * transform), tangent.w * throng_handedness(transform));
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

// One joint of a clip in model space, between the two poses around a phase.
fn throng_sample(clip: u32, phase: u32, joint: u32) -> mat3x4<f32> {
    let strip = throng_texel(1u + clip * 2u);
    let scales = bitcast<vec2<f32>>(throng_texel(2u + clip * 2u)).xxxy;
    let steps = strip.y >> 16u;
    let stride = strip.y & 65535u;
    let place = f32(phase >> 8u) / 16777215.0 * f32(steps);
    let early = min(u32(place), steps - 1u);
    let late = place - f32(early);
    let at = strip.x + early * stride + joint * 3u;
    return mat3x4<f32>(
        mix(throng_integers(at), throng_integers(at + stride), late) * scales,
        mix(throng_integers(at + 1u), throng_integers(at + stride + 1u), late) * scales,
        mix(throng_integers(at + 2u), throng_integers(at + stride + 2u), late) * scales,
    );
}

// One joint of a skinned instance's rig, in model space.
fn throng_rig_joint(pose: vec4<u32>, joint: u32) -> mat3x4<f32> {
    let share = f32((pose.z & 255u) | ((pose.w & 255u) << 8u)) / 65535.0;
    var sum = throng_identity() * 0.0;
    for (var layer = 0u; layer <= u32(share > 0.0); layer++) {
        sum += throng_sample(pose[layer] & 0xfffffu, pose[layer + 2u], joint) * select(share, 1.0 - share, layer == 0u);
    }
    return sum;
}

// One matrix of a skinned instance's palette.
fn throng_joint(pose: vec4<u32>, joint: u32) -> mat3x4<f32> {
    let skin = (pose.x >> 20u) | (pose.y >> 20u << 12u);
    let entry = throng_texel(throng_texel(0u).x + skin).x + joint * 7u;
    return throng_product(throng_rig_joint(pose, throng_texel(entry).x), throng_matrix(entry + 1u));
}

// From an instance's model to its actor's own space.
fn throng_place(index: u32) -> mat3x4<f32> {
    var place = throng_identity();
    var at = index;
    // The joint that the last model sits on, if it sits on one.
    var joint = 65535u;
    loop {
        let model = throng_instance(at);
        if joint != 65535u {
            place = throng_product(throng_rig_joint(model.pose, joint), place);
        }
        if (model.seat & 65535u) == 0u {
            break;
        }
        if model.point != THRONG_NONE {
            place = throng_product(throng_offset(model.point), place);
        }
        joint = model.seat >> 16u;
        at -= model.seat & 65535u;
    }
    return place;
}

// From a vertex of an instance's mesh, skinned or rigid, to its actor's own space.
fn throng_vertex(index: u32, joints: vec4<u32>, weights: vec4<f32>) -> mat3x4<f32> {
    let pose = throng_instance(index).pose;
    var skin = throng_identity() * f32(pose.x == THRONG_NONE);
    var left = weights * f32(pose.x != THRONG_NONE);
    var places = joints;
    while any(left > vec4(0.0)) {
        skin += throng_joint(pose, places.x) * left.x;
        left = vec4(left.yzw, 0.0);
        places = places.yzwx;
    }
    return throng_product(throng_place(index), skin);
}
