// Throng's GPU crowds. The shader that takes this in goes on to define the two functions that are only declared here.
//
// A matrix here holds the three rows of an affine transform, so `vec4(position, 1.0) * matrix` moves a point.

struct ThrongInstance {
    uvec4 pose;
    // Its actor's place in the list that was prepared.
    uint actor;
    uint mesh;
    uint point;
    uint seat;
};

// One element of `gpu::table`.
uvec2 throng_texel(uint index);
// One element of `gpu::Instances`.
ThrongInstance throng_instance(uint index);

const uint THRONG_NONE = 0xffffffffu;

// The transform `first` and then `second`.
mat3x4 throng_product(mat3x4 second, mat3x4 first) {
    return mat4(first[0], first[1], first[2], vec4(0.0, 0.0, 0.0, 1.0)) * second;
}

vec4 throng_floats(uint at) {
    return uintBitsToFloat(uvec4(throng_texel(at), throng_texel(at + 1u)));
}

mat3x4 throng_matrix(uint at) {
    return mat3x4(throng_floats(at), throng_floats(at + 2u), throng_floats(at + 4u));
}

vec4 throng_integers(uint at) {
    return vec4(ivec4(throng_texel(at).xxyy << uvec4(16u, 0u, 16u, 0u)) >> 16);
}

// One matrix of a finished clip, between the two frames around a phase.
mat3x4 throng_sample(uint clip, uint phase, uint joint) {
    uvec2 frames = throng_texel(clip * 3u);
    vec4 steps = uintBitsToFloat(throng_texel(clip * 3u + 1u)).xxxy;
    uint stride = throng_texel(clip * 3u + 2u).x;
    float place = float(phase >> 8u) / 16777215.0 * float(frames.y - 1u);
    uint frame = min(uint(place), frames.y - 2u);
    float late = place - float(frame);
    uint at = frames.x + frame * stride + joint * 3u;
    return mat3x4(
        mix(throng_integers(at), throng_integers(at + stride), late) * steps,
        mix(throng_integers(at + 1u), throng_integers(at + stride + 1u), late) * steps,
        mix(throng_integers(at + 2u), throng_integers(at + stride + 2u), late) * steps);
}

// One matrix of a skinned instance's palette.
mat3x4 throng_joint(uvec4 pose, uint joint) {
    mat3x4 first = throng_sample(pose.x, pose.z, joint);
    float share = float((pose.z & 255u) | ((pose.w & 255u) << 8u)) / 65535.0;
    if (share == 0.0) {
        return first;
    }
    return first * (1.0 - share) + throng_sample(pose.y, pose.w, joint) * share;
}

// From an instance's model to its actor's own space.
mat3x4 throng_place(uint index) {
    mat3x4 place = mat3x4(1.0);
    ThrongInstance model = throng_instance(index);
    while ((model.seat & 65535u) != 0u) {
        if (model.point != THRONG_NONE) {
            place = throng_product(throng_matrix(model.point), place);
        }
        uint joint = model.seat >> 16u;
        index -= model.seat & 65535u;
        model = throng_instance(index);
        if (joint != 65535u) {
            mat3x4 bind = throng_matrix(throng_texel(model.pose.x * 3u + 2u).y + joint * 6u);
            place = throng_product(throng_joint(model.pose, joint), throng_product(bind, place));
        }
    }
    return place;
}

// From a vertex of an instance's mesh, skinned or rigid, to its actor's own space.
mat3x4 throng_vertex(uint index, uvec4 joints, vec4 weights) {
    uvec4 pose = throng_instance(index).pose;
    if (pose.x == THRONG_NONE) {
        return throng_place(index);
    }
    mat3x4 skin = mat3x4(0.0);
    for (int influence = 0; influence < 4; influence++) {
        if (weights[influence] > 0.0) {
            skin += throng_joint(pose, joints[influence]) * weights[influence];
        }
    }
    return throng_product(throng_place(index), skin);
}
