// Throng's GPU crowds. This is generated from the WGSL, which has the comments.

precision highp float;
precision highp int;

layout(local_size_x = 64, local_size_y = 1, local_size_z = 1) in;

struct ThrongInstance {
    uvec4 pose;
    uint actor;
    uint mesh;
    uint point;
    uint seat;
};
struct ThrongCamera {
    vec4 planes[6];
    vec4 depth;
    float focal_length;
    float pixels_of_error;
    uint level;
    float smallest_pixels;
};
const uint THRONG_NONE = 4294967295u;
const uint THRONG_PAGE_ROWS = 8388608u;
const uint THRONG_TABLE_TEXELS = 16777216u;
const uint THRONG_NO_BUCKET = 262143u;

layout(std430, binding = 0) readonly buffer type_9_block_0Compute { uvec2 _group_0_binding_0_cs[]; };

layout(std430, binding = 1) readonly buffer ThrongFrame_block_1Compute {
    uvec2 time;
    uvec2 previous_time;
    float share;
    float previous_share;
    uint older;
    uint newer;
    uint actor_count;
    uint camera_count;
    uint bucket_count;
    uint batch_count;
    uint buckets;
    uint instance_room;
    uint patch_count;
    uint patches;
    ThrongCamera cameras[8];
    uvec4 rows[];
} _group_0_binding_1_cs;

layout(std430, binding = 6) buffer ThrongDraws_block_2Compute {
    uint allotted;
    uint is_listing;
    uint words[];
} _group_0_binding_6_cs;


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

uvec2 throng_texel(uint index) {
    uvec2 _e3 = _group_0_binding_0_cs[index];
    return _e3;
}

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
    uint at_5 = ((_e7.x + (early * stride)) + (joint * 3u));
    vec4 _e40 = throng_integers(at_5);
    vec4 _e42 = throng_integers((at_5 + stride));
    vec4 _e47 = throng_integers((at_5 + 1u));
    vec4 _e51 = throng_integers(((at_5 + stride) + 1u));
    vec4 _e56 = throng_integers((at_5 + 2u));
    vec4 _e60 = throng_integers(((at_5 + stride) + 2u));
    return mat3x4((mix(_e40, _e42, late) * scales), (mix(_e47, _e51, late) * scales), (mix(_e56, _e60, late) * scales));
}

mat3x4 throng_rig_joint(uvec4 pose, uint joint_1) {
    mat3x4 sum = mat3x4(0.0);
    uint layer = 0u;
    float share_1 = (float(((pose.z & 255u) | ((pose.w & 255u) << 8u))) / 65535.0);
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
        if ((_e20 <= uint((share_1 > 0.0)))) {
        } else {
            break;
        }
        {
            uint _e25 = layer;
            uint _e29 = layer;
            mat3x4 _e33 = throng_sample((pose[_e25] & 1048575u), pose[(_e29 + 2u)], joint_1);
            uint _e36 = layer;
            mat3x4 _e41 = sum;
            sum = (_e41 + (_e33 * ((_e36 == 0u) ? (1.0 - share_1) : share_1)));
        }
    }
    mat3x4 _e46 = sum;
    return _e46;
}

mat3x4 throng_joint(uvec4 pose_1, uint joint_2) {
    uint skin_2 = ((pose_1.x >> 20u) | ((pose_1.y >> 20u) << 12u));
    uvec2 _e12 = throng_texel(0u);
    uvec2 _e15 = throng_texel((_e12.x + skin_2));
    uint entry = (_e15.x + (joint_2 * 7u));
    uvec2 _e20 = throng_texel(entry);
    mat3x4 _e22 = throng_rig_joint(pose_1, _e20.x);
    mat3x4 _e25 = throng_matrix((entry + 1u));
    mat3x4 _e26 = throng_product(_e22, _e25);
    return _e26;
}

bool throng_is_negative(uvec2 number) {
    return (number.y >= 2147483648u);
}

uint throng_carry(uint a, uint b) {
    uvec2 low = (uvec2(a, b) & uvec2(65535u));
    uvec2 high = (uvec2(a, b) >> uvec2(16u));
    uint first_1 = ((high.x * low.y) + ((low.x * low.y) >> 16u));
    uint second_1 = ((low.x * high.y) + (first_1 & 65535u));
    return (((high.x * high.y) + (first_1 >> 16u)) + (second_1 >> 16u));
}

uint throng_phase(uvec4 clock, uvec2 elapsed) {
    uint _e5 = throng_carry(clock.z, elapsed.x);
    return (((clock.y + _e5) + (clock.z * elapsed.y)) + (clock.w * elapsed.x));
}

uvec2 throng_difference(uvec2 later, uvec2 earlier) {
    return ((later - earlier) - uvec2(0u, uint((later.x < earlier.x))));
}

vec4 throng_turn(uvec2 words) {
    return vec4((ivec4((words.xxyy << uvec4(16u, 0u, 16u, 0u))) >> uvec4(16u)));
}

bool throng_sees(uint camera_1, vec4 centre, float radius) {
    int side = 0;
    bool loop_init_1 = true;
    while(true) {
        if (!loop_init_1) {
            int _e23 = side;
            side = (_e23 + 1);
        }
        loop_init_1 = false;
        int _e5 = side;
        if ((_e5 < 6)) {
        } else {
            break;
        }
        {
            int _e12 = side;
            vec4 plane = _group_0_binding_1_cs.cameras[camera_1].planes[_e12];
            if ((dot(plane, centre) < (-(radius) * length(plane.xyz)))) {
                return false;
            }
        }
    }
    return true;
}

void main() {
    uvec3 id_2 = gl_GlobalInvocationID;
    uint batch = 0u;
    uint _e3 = _group_0_binding_1_cs.camera_count;
    uint _e6 = _group_0_binding_1_cs.bucket_count;
    uint counters = (_e3 * _e6);
    if ((id_2.x >= counters)) {
        return;
    }
    if ((id_2.x == 0u)) {
        _group_0_binding_6_cs.is_listing = 1u;
    }
    uint wanted = _group_0_binding_6_cs.words[id_2.x];
    uint _e23 = atomicAdd(_group_0_binding_6_cs.allotted, wanted);
    uint _e26 = _group_0_binding_1_cs.instance_room;
    uint first_2 = min(_e23, _e26);
    _group_0_binding_6_cs.words[id_2.x] = first_2;
    uint _e35 = _group_0_binding_1_cs.bucket_count;
    uint camera_3 = (id_2.x / _e35);
    uint _e40 = _group_0_binding_1_cs.buckets;
    uint _e45 = _group_0_binding_1_cs.bucket_count;
    uvec2 batches = _group_0_binding_0_cs[((_e40 + (2u * (id_2.x % _e45))) + 1u)];
    batch = batches.x;
    bool loop_init_2 = true;
    while(true) {
        if (!loop_init_2) {
            uint _e117 = batch;
            batch = (_e117 + 1u);
        }
        loop_init_2 = false;
        uint _e55 = batch;
        if ((_e55 < (batches.x + (batches.y & 2147483647u)))) {
        } else {
            break;
        }
        {
            uint _e65 = _group_0_binding_1_cs.buckets;
            uint _e69 = _group_0_binding_1_cs.bucket_count;
            uint _e72 = batch;
            uvec2 corners = _group_0_binding_0_cs[((_e65 + (2u * _e69)) + _e72)];
            uint _e79 = _group_0_binding_1_cs.batch_count;
            uint _e81 = batch;
            uint at_6 = (counters + (5u * ((camera_3 * _e79) + _e81)));
            _group_0_binding_6_cs.words[at_6] = corners.y;
            uint _e96 = _group_0_binding_1_cs.instance_room;
            _group_0_binding_6_cs.words[(at_6 + 1u)] = min(wanted, (_e96 - first_2));
            _group_0_binding_6_cs.words[(at_6 + 2u)] = corners.x;
            _group_0_binding_6_cs.words[(at_6 + 3u)] = 0u;
            _group_0_binding_6_cs.words[(at_6 + 4u)] = first_2;
        }
    }
    return;
}
