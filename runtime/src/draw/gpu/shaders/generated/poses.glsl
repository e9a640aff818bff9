// Throng's GPU crowds. This is generated from the WGSL, which has the comments.

precision highp float;
precision highp int;

struct ThrongInstance {
    uvec4 pose;
    uint actor;
    uint mesh;
    uint point;
    uint seat;
};
const uint THRONG_NONE = 4294967295u;


mat3x4 throng_identity() {
    return mat3x4(vec4(1.0, 0.0, 0.0, 0.0), vec4(0.0, 1.0, 0.0, 0.0), vec4(0.0, 0.0, 1.0, 0.0));
}

mat3x4 throng_product(mat3x4 second, mat3x4 first) {
    return (mat4x4(first[0], first[1], first[2], vec4(0.0, 0.0, 0.0, 1.0)) * second);
}

float throng_handedness(mat3x4 transform) {
    return ((dot(cross(transform[0].xyz, transform[1].xyz), transform[2].xyz) < 0.0) ? -1.0 : 1.0);
}

vec3 throng_unit(vec3 direction) {
    return (direction * inversesqrt(max(dot(direction, direction), 1e-37)));
}

vec3 throng_normal(mat3x4 transform_1, vec3 normal) {
    vec3 x = transform_1[0].xyz;
    vec3 y = transform_1[1].xyz;
    vec3 z = transform_1[2].xyz;
    vec3 _e13 = throng_unit((normal * mat3x3(cross(y, z), cross(z, x), cross(x, y))));
    float _e14 = throng_handedness(transform_1);
    return (_e13 * _e14);
}

vec4 throng_tangent(mat3x4 transform_2, vec4 tangent) {
    vec3 _e6 = throng_unit((vec4(tangent.xyz, 0.0) * transform_2));
    float _e8 = throng_handedness(transform_2);
    return vec4(_e6, (tangent.w * _e8));
}

uvec2 throng_texel(uint index);

vec4 throng_floats(uint at) {
    uvec2 _e1 = throng_texel(at);
    uvec2 _e4 = throng_texel((at + 1u));
    return uintBitsToFloat(uvec4(_e1, _e4));
}

mat3x4 throng_matrix(uint at_1) {
    vec4 _e1 = throng_floats(at_1);
    vec4 _e4 = throng_floats((at_1 + 2u));
    vec4 _e7 = throng_floats((at_1 + 4u));
    return mat3x4(_e1, _e4, _e7);
}

vec4 throng_integers(uint at_2) {
    uvec2 _e1 = throng_texel(at_2);
    return vec4((ivec4((_e1.xxyy << uvec4(16u, 0u, 16u, 0u))) >> uvec4(16u)));
}

mat3x4 throng_sample(uint clip, uint phase, uint joint) {
    uvec2 _e7 = throng_texel((1u + (clip * 2u)));
    uvec2 _e12 = throng_texel((2u + (clip * 2u)));
    vec4 scales = uintBitsToFloat(_e12).xxxy;
    uint steps = (_e7.y >> 16u);
    uint stride = (_e7.y & 65535u);
    float place_1 = ((float((phase >> 8u)) / 16777215.0) * float(steps));
    uint early = min(uint(place_1), (steps - 1u));
    float late = (place_1 - float(early));
    uint at_4 = ((_e7.x + (early * stride)) + (joint * 3u));
    vec4 _e40 = throng_integers(at_4);
    vec4 _e42 = throng_integers((at_4 + stride));
    vec4 _e47 = throng_integers((at_4 + 1u));
    vec4 _e51 = throng_integers(((at_4 + stride) + 1u));
    vec4 _e56 = throng_integers((at_4 + 2u));
    vec4 _e60 = throng_integers(((at_4 + stride) + 2u));
    return mat3x4((mix(_e40, _e42, late) * scales), (mix(_e47, _e51, late) * scales), (mix(_e56, _e60, late) * scales));
}

mat3x4 throng_rig_joint(uvec4 pose, uint joint_1) {
    mat3x4 sum = mat3x4(0.0);
    uint layer = 0u;
    float share = (float(((pose.z & 255u) | ((pose.w & 255u) << 8u))) / 65535.0);
    mat3x4 _e14 = throng_identity();
    sum = (_e14 * 0.0);
    bool loop_init = true;
    while(true) {
        if (!loop_init) {
            uint _e44 = layer;
            layer = (_e44 + 1u);
        }
        loop_init = false;
        uint _e20 = layer;
        if ((_e20 <= uint((share > 0.0)))) {
        } else {
            break;
        }
        {
            uint _e25 = layer;
            uint _e29 = layer;
            mat3x4 _e33 = throng_sample((pose[_e25] & 1048575u), pose[(_e29 + 2u)], joint_1);
            uint _e36 = layer;
            mat3x4 _e41 = sum;
            sum = (_e41 + (_e33 * ((_e36 == 0u) ? (1.0 - share) : share)));
        }
    }
    mat3x4 _e46 = sum;
    return _e46;
}

mat3x4 throng_joint(uvec4 pose_1, uint joint_2) {
    uint skin_1 = ((pose_1.x >> 20u) | ((pose_1.y >> 20u) << 12u));
    uvec2 _e12 = throng_texel(0u);
    uvec2 _e15 = throng_texel((_e12.x + skin_1));
    uint entry = (_e15.x + (joint_2 * 7u));
    uvec2 _e20 = throng_texel(entry);
    mat3x4 _e22 = throng_rig_joint(pose_1, _e20.x);
    mat3x4 _e25 = throng_matrix((entry + 1u));
    mat3x4 _e26 = throng_product(_e22, _e25);
    return _e26;
}

ThrongInstance throng_instance(uint index_1);

mat3x4 throng_offset(uint point) {
    mat3x4 _e1 = throng_matrix(point);
    return _e1;
}

mat3x4 throng_place(uint index_2) {
    mat3x4 place = mat3x4(0.0);
    uint at_3 = 0u;
    uint joint_3 = 65535u;
    mat3x4 _e1 = throng_identity();
    place = _e1;
    at_3 = index_2;
    while(true) {
        uint _e6 = at_3;
        ThrongInstance _e7 = throng_instance(_e6);
        uint _e8 = joint_3;
        if ((_e8 != 65535u)) {
            uint _e12 = joint_3;
            mat3x4 _e13 = throng_rig_joint(_e7.pose, _e12);
            mat3x4 _e14 = place;
            mat3x4 _e15 = throng_product(_e13, _e14);
            place = _e15;
        }
        if (((_e7.seat & 65535u) == 0u)) {
            break;
        }
        if ((_e7.point != THRONG_NONE)) {
            mat3x4 _e25 = throng_offset(_e7.point);
            mat3x4 _e26 = place;
            mat3x4 _e27 = throng_product(_e25, _e26);
            place = _e27;
        }
        joint_3 = (_e7.seat >> 16u);
        uint _e34 = at_3;
        at_3 = (_e34 - (_e7.seat & 65535u));
    }
    mat3x4 _e36 = place;
    return _e36;
}

mat3x4 throng_vertex(uint index_3, uvec4 joints, vec4 weights) {
    mat3x4 skin = mat3x4(0.0);
    vec4 left = vec4(0.0);
    uvec4 places = uvec4(0u);
    ThrongInstance _e3 = throng_instance(index_3);
    uvec4 pose_2 = _e3.pose;
    mat3x4 _e5 = throng_identity();
    skin = (_e5 * float((pose_2.x == THRONG_NONE)));
    left = (weights * float((pose_2.x != THRONG_NONE)));
    places = joints;
    while(true) {
        vec4 _e19 = left;
        if (any(greaterThan(_e19, vec4(0.0)))) {
        } else {
            break;
        }
        {
            uint _e25 = places.x;
            mat3x4 _e26 = throng_joint(pose_2, _e25);
            float _e28 = left.x;
            mat3x4 _e30 = skin;
            skin = (_e30 + (_e26 * _e28));
            vec4 _e32 = left;
            left = vec4(_e32.yzw, 0.0);
            uvec4 _e36 = places;
            places = _e36.yzwx;
        }
    }
    mat3x4 _e38 = throng_place(index_3);
    mat3x4 _e39 = skin;
    mat3x4 _e40 = throng_product(_e38, _e39);
    return _e40;
}
