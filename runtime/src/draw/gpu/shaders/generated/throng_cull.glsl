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

uint throng_record = 0u;

layout(std430, binding = 2) buffer type_11_block_1Compute { uvec4 _group_0_binding_2_cs[]; };

layout(std430, binding = 3) buffer type_11_block_2Compute { uvec4 _group_0_binding_3_cs[]; };

layout(std430, binding = 4) buffer type_11_block_3Compute { uvec4 _group_0_binding_4_cs[]; };

uvec2 throng_elapsed = uvec2(0u);

uvec4 throng_start = uvec4(0u);

uvec4 throng_body = uvec4(0u);

layout(std430, binding = 5) buffer type_11_block_4Compute { uvec4 _group_0_binding_5_cs[]; };

layout(std430, binding = 1) readonly buffer ThrongFrame_block_5Compute {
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

layout(std430, binding = 6) buffer ThrongDraws_block_6Compute {
    uint allotted;
    uint is_listing;
    uint words[];
} _group_0_binding_6_cs;

layout(std430, binding = 7) buffer type_18_block_7Compute { uint _group_0_binding_7_cs[]; };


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

uvec4 throng_row(uint at_3) {
    if ((at_3 < THRONG_PAGE_ROWS)) {
        uvec4 _e5 = _group_0_binding_2_cs[at_3];
        return _e5;
    }
    if ((at_3 < 16777216u)) {
        uvec4 _e12 = _group_0_binding_3_cs[(at_3 - THRONG_PAGE_ROWS)];
        return _e12;
    }
    uvec4 _e17 = _group_0_binding_4_cs[(at_3 - 16777216u)];
    return _e17;
}

uvec4 throng_piece(uint index_1) {
    uint _e2 = throng_record;
    uvec4 _e6 = throng_row(((_e2 + 2u) + index_1));
    return _e6;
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

uint throng_layer_phase(uvec4 layer_1) {
    uvec2 _e7 = throng_elapsed;
    bool _e8 = throng_is_negative(_e7);
    bool waits = (((layer_1.x & 1073741824u) != 0u) && _e8);
    uvec2 _e11 = throng_elapsed;
    uint _e12 = throng_phase(layer_1, _e11);
    return ((waits ? layer_1.y : _e12) & 4294967040u);
}

uvec4 throng_pose(uint motion, uint skin) {
    uvec4 pose_2 = uvec4(0u);
    uvec4 _e2 = throng_row(motion);
    uint _e7 = throng_layer_phase(_e2);
    pose_2 = uvec4((_e2.x & 1048575u), 0u, _e7, 0u);
    if ((_e2.x >= 2147483648u)) {
        uvec4 _e16 = throng_row((motion + 1u));
        uvec4 _e19 = throng_row((motion + 2u));
        vec4 fade = uintBitsToFloat(_e19);
        uint _e23 = throng_elapsed.x;
        uint _e27 = throng_elapsed.y;
        float elapsed_1 = (float(_e23) + (float(_e27) * 4294967300.0));
        uvec2 _e37 = throng_elapsed;
        bool _e38 = throng_is_negative(_e37);
        float faded = (_e38 ? 0.0 : min((elapsed_1 * fade.w), 1.0));
        float total = mix(1.0, fade.z, faded);
        uint share_2 = uint(((clamp((mix(fade.x, fade.y, faded) / total), 0.0, 1.0) * 65535.0) + 0.5));
        uint _e55 = pose_2.x;
        uint _e60 = pose_2.z;
        uint _e64 = throng_layer_phase(_e16);
        pose_2 = uvec4(_e55, (_e16.x & 1048575u), (_e60 | (share_2 & 255u)), (_e64 | (share_2 >> 8u)));
    }
    uvec4 _e69 = pose_2;
    return (_e69 | uvec4((skin << 20u), ((skin >> 12u) << 20u), 0u, 0u));
}

ThrongInstance throng_instance(uint index_2) {
    uvec4 pose_3 = uvec4(4294967295u);
    uvec4 _e1 = throng_piece(index_2);
    if (((_e1.z & 65535u) != 0u)) {
        uint _e11 = throng_record;
        uvec4 _e19 = throng_pose((_e11 + (_e1.z & 65535u)), (_e1.w & 1048575u));
        pose_3 = _e19;
    }
    uint point_1 = (_e1.y & 67108863u);
    uint joint_4 = (((_e1.w >> 20u) == 4095u) ? 65535u : (_e1.w >> 20u));
    uint seat = ((joint_4 << 16u) | ((_e1.x >> 18u) & 8191u));
    uvec4 _e41 = pose_3;
    return ThrongInstance(_e41, 0u, 0u, ((point_1 == 0u) ? THRONG_NONE : point_1), seat);
}

mat3x4 throng_offset(uint point) {
    if ((point < THRONG_TABLE_TEXELS)) {
        mat3x4 _e3 = throng_matrix(point);
        return _e3;
    }
    uint _e5 = throng_record;
    uint at_6 = ((_e5 + point) - THRONG_TABLE_TEXELS);
    uvec4 _e9 = throng_row(at_6);
    uvec4 _e13 = throng_row((at_6 + 1u));
    uvec4 _e17 = throng_row((at_6 + 2u));
    return mat3x4(uintBitsToFloat(_e9), uintBitsToFloat(_e13), uintBitsToFloat(_e17));
}

mat3x4 throng_place(uint index_3) {
    mat3x4 place = mat3x4(0.0);
    uint at_4 = 0u;
    uint joint_3 = 65535u;
    mat3x4 _e1 = throng_identity();
    place = _e1;
    at_4 = index_3;
    while(true) {
        uint _e6 = at_4;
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
        uint _e34 = at_4;
        at_4 = (_e34 - (_e7.seat & 65535u));
    }
    mat3x4 _e36 = place;
    return _e36;
}

mat3x4 throng_vertex(uint index_4, uvec4 joints, vec4 weights) {
    mat3x4 skin_1 = mat3x4(0.0);
    vec4 left = vec4(0.0);
    uvec4 places = uvec4(0u);
    ThrongInstance _e3 = throng_instance(index_4);
    uvec4 pose_4 = _e3.pose;
    mat3x4 _e5 = throng_identity();
    skin_1 = (_e5 * float((pose_4.x == THRONG_NONE)));
    left = (weights * float((pose_4.x != THRONG_NONE)));
    places = joints;
    while(true) {
        vec4 _e19 = left;
        if (any(greaterThan(_e19, vec4(0.0)))) {
        } else {
            break;
        }
        {
            uint _e25 = places.x;
            mat3x4 _e26 = throng_joint(pose_4, _e25);
            float _e28 = left.x;
            mat3x4 _e30 = skin_1;
            skin_1 = (_e30 + (_e26 * _e28));
            vec4 _e32 = left;
            left = vec4(_e32.yzw, 0.0);
            uvec4 _e36 = places;
            places = _e36.yzwx;
        }
    }
    mat3x4 _e38 = throng_place(index_4);
    mat3x4 _e39 = skin_1;
    mat3x4 _e40 = throng_product(_e38, _e39);
    return _e40;
}

uvec2 throng_difference(uvec2 later, uvec2 earlier) {
    return ((later - earlier) - uvec2(0u, uint((later.x < earlier.x))));
}

bool throng_open(uint actor) {
    uint _e5 = _group_0_binding_5_cs[actor].x;
    throng_record = _e5;
    while(true) {
        uint _e7 = throng_record;
        if ((_e7 != THRONG_NONE)) {
        } else {
            break;
        }
        {
            uint _e12 = throng_record;
            uvec4 _e13 = throng_row(_e12);
            throng_start = _e13;
            uvec2 _e17 = _group_0_binding_1_cs.time;
            uvec4 _e19 = throng_start;
            uvec2 _e21 = throng_difference(_e17, _e19.xy);
            throng_elapsed = _e21;
            uvec2 _e23 = throng_elapsed;
            bool _e24 = throng_is_negative(_e23);
            if (!(_e24)) {
                uint _e28 = throng_record;
                uvec4 _e31 = throng_row((_e28 + 1u));
                throng_body = _e31;
                return true;
            }
            uint _e36 = throng_start.z;
            throng_record = _e36;
        }
    }
    return false;
}

bool throng_is_placed(uint actor_1, uint generation) {
    uint _e5 = _group_0_binding_1_cs.newer;
    uint mark = _group_0_binding_5_cs[(_e5 + (3u * actor_1))].w;
    return ((mark != 0u) && ((mark >> 8u) == (generation & 16777215u)));
}

vec4 throng_turn(uvec2 words) {
    return vec4((ivec4((words.xxyy << uvec4(16u, 0u, 16u, 0u))) >> uvec4(16u)));
}

mat3x4 throng_world(uint actor_2, float share) {
    uint older = 0u;
    uint _e4 = throng_body.y;
    uint _e7 = throng_body.y;
    uint _e10 = throng_body.w;
    bool _e11 = throng_is_placed(_e7, _e10);
    uint carrier = (_e11 ? _e4 : actor_2);
    uint _e15 = _group_0_binding_1_cs.newer;
    uint newer = (_e15 + (3u * carrier));
    uint _e21 = _group_0_binding_1_cs.older;
    older = (_e21 + (3u * carrier));
    uint _e27 = older;
    uint _e30 = _group_0_binding_5_cs[_e27].w;
    uint _e34 = _group_0_binding_5_cs[newer].w;
    if ((_e30 != _e34)) {
        older = newer;
    }
    uint _e37 = older;
    uvec4 _e39 = _group_0_binding_5_cs[_e37];
    uvec4 _e44 = _group_0_binding_5_cs[newer];
    vec3 origin = mix(uintBitsToFloat(_e39.xyz), uintBitsToFloat(_e44.xyz), share);
    uint _e49 = older;
    uvec4 early_1 = _group_0_binding_5_cs[(_e49 + 1u)];
    uvec4 late_1 = _group_0_binding_5_cs[(newer + 1u)];
    vec4 _e60 = throng_turn(early_1.xy);
    vec4 _e62 = throng_turn(late_1.xy);
    vec4 q = normalize(mix((_e60 * ((dot(_e60, _e62) < 0.0) ? -1.0 : 1.0)), _e62, share));
    vec2 scales_1 = mix(uintBitsToFloat(early_1.zw), uintBitsToFloat(late_1.zw), share);
    uint _e78 = older;
    uvec4 _e82 = _group_0_binding_5_cs[(_e78 + 2u)];
    uvec4 _e88 = _group_0_binding_5_cs[(newer + 2u)];
    vec4 rest = mix(uintBitsToFloat(_e82), uintBitsToFloat(_e88), share);
    vec3 x_1 = vec3((1.0 - (2.0 * ((q.y * q.y) + (q.z * q.z)))), (2.0 * ((q.x * q.y) + (q.z * q.w))), (2.0 * ((q.x * q.z) - (q.y * q.w))));
    vec3 y_1 = vec3((2.0 * ((q.x * q.y) - (q.z * q.w))), (1.0 - (2.0 * ((q.x * q.x) + (q.z * q.z)))), (2.0 * ((q.y * q.z) + (q.x * q.w))));
    vec3 z_1 = cross(x_1, y_1);
    return transpose(mat4x3((x_1 * scales_1.x), ((x_1 * rest.y) + (y_1 * scales_1.y)), (((x_1 * rest.z) + (y_1 * rest.w)) + (z_1 * rest.x)), origin));
}

bool throng_is_shown(uvec4 piece) {
    uint gate = 0u;
    gate = (piece.z >> 16u);
    while(true) {
        uint _e5 = gate;
        if ((_e5 != 0u)) {
        } else {
            break;
        }
        {
            uint _e9 = throng_record;
            uint _e10 = gate;
            uvec4 _e12 = throng_row((_e9 + _e10));
            uvec2 _e14 = throng_elapsed;
            uint _e15 = throng_phase(_e12, _e14);
            if ((_e15 >= _e12.x)) {
                return false;
            }
            uint _e20 = throng_record;
            uint _e21 = gate;
            uvec4 _e25 = throng_row(((_e20 + _e21) + 1u));
            gate = _e25.x;
        }
    }
    return true;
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

uint throng_bucket(uint camera_2, uvec4 piece_1, float actor_pixel) {
    uint bucket = 0u;
    uint level = 0u;
    bucket = (piece_1.x & THRONG_NO_BUCKET);
    uint _e7 = bucket;
    if ((_e7 == THRONG_NO_BUCKET)) {
        uint _e10 = bucket;
        return _e10;
    }
    float pixel = (actor_pixel * exp2(((32.0 - float((piece_1.y >> 26u))) / 3.0)));
    uint _e24 = _group_0_binding_1_cs.buckets;
    uint _e26 = bucket;
    uint _e31 = _group_0_binding_0_cs[(_e24 + (2u * _e26))].y;
    float size = uintBitsToFloat(_e31);
    bool is_prop = (piece_1.x >= 2147483648u);
    float _e40 = _group_0_binding_1_cs.cameras[camera_2].smallest_pixels;
    bool _e44 = throng_is_shown(piece_1);
    if (((is_prop && (size < (pixel * _e40))) || !(_e44))) {
        return THRONG_NO_BUCKET;
    }
    uint fixed_level = _group_0_binding_1_cs.cameras[camera_2].level;
    bool loop_init_2 = true;
    while(true) {
        if (!loop_init_2) {
            uint _e93 = level;
            level = (_e93 + 1u);
        }
        loop_init_2 = false;
        uint _e55 = level;
        if ((_e55 < fixed_level)) {
        } else {
            break;
        }
        {
            uint _e59 = _group_0_binding_1_cs.buckets;
            uint _e61 = bucket;
            uint at_7 = (_e59 + (2u * _e61));
            uint _e69 = _group_0_binding_0_cs[(at_7 + 1u)].y;
            bool is_coarsest = (_e69 >= 2147483648u);
            if (is_coarsest) {
                break;
            }
            uint _e77 = _group_0_binding_0_cs[(at_7 + 2u)].x;
            float next_error = uintBitsToFloat(_e77);
            float _e85 = _group_0_binding_1_cs.cameras[camera_2].pixels_of_error;
            if (((fixed_level == THRONG_NONE) && (next_error > (pixel * _e85)))) {
                break;
            }
            uint _e90 = bucket;
            bucket = (_e90 + 1u);
        }
    }
    uint _e95 = bucket;
    return _e95;
}

void main() {
    uvec3 id_1 = gl_GlobalInvocationID;
    bool may_be_anywhere = false;
    uint camera = 0u;
    uint model = 0u;
    uint actor_3 = id_1.x;
    uint _e4 = _group_0_binding_1_cs.actor_count;
    if ((actor_3 >= _e4)) {
        return;
    }
    bool _e6 = throng_open(actor_3);
    if (!(_e6)) {
        return;
    }
    uint _e10 = throng_start.w;
    bool _e11 = throng_is_placed(actor_3, _e10);
    if (!(_e11)) {
        return;
    }
    float _e15 = _group_0_binding_1_cs.share;
    mat3x4 _e16 = throng_world(actor_3, _e15);
    mat4x3 columns = transpose(_e16);
    float scale = max(length(columns[0]), max(length(columns[1]), length(columns[2])));
    vec4 centre_1 = vec4(columns[3], 1.0);
    uint _e31 = throng_body.x;
    float radius_1 = (uintBitsToFloat(_e31) * scale);
    uint entry_1 = _group_0_binding_5_cs[actor_3].y;
    if ((entry_1 != THRONG_NONE)) {
        uint _e48 = _group_0_binding_1_cs.rows[(entry_1 + 3u)].w;
        may_be_anywhere = (_e48 != 0u);
    }
    bool loop_init_3 = true;
    while(true) {
        if (!loop_init_3) {
            uint _e140 = camera;
            camera = (_e140 + 1u);
        }
        loop_init_3 = false;
        uint _e53 = camera;
        uint _e56 = _group_0_binding_1_cs.camera_count;
        if ((_e53 < _e56)) {
        } else {
            break;
        }
        {
            bool _e58 = may_be_anywhere;
            uint _e60 = camera;
            bool _e61 = throng_sees(_e60, centre_1, radius_1);
            if ((!(_e58) && !(_e61))) {
                continue;
            }
            uint _e66 = camera;
            vec4 depth = _group_0_binding_1_cs.cameras[_e66].depth;
            float nearest = max((abs(dot(depth, centre_1)) - (radius_1 * length(depth.xyz))), 0.0);
            uint _e80 = camera;
            float _e83 = _group_0_binding_1_cs.cameras[_e80].focal_length;
            float pixel_1 = ((nearest / _e83) / max(scale, 1e-20));
            model = 0u;
            bool loop_init_4 = true;
            while(true) {
                if (!loop_init_4) {
                    uint _e137 = model;
                    model = (_e137 + 1u);
                }
                loop_init_4 = false;
                uint _e90 = model;
                uint _e93 = throng_body.z;
                if ((_e90 < (_e93 & 65535u))) {
                } else {
                    break;
                }
                {
                    uint _e97 = camera;
                    uint _e100 = throng_body.z;
                    uint _e103 = model;
                    uvec4 _e105 = throng_piece(((_e100 >> 16u) + _e103));
                    uint _e106 = throng_bucket(_e97, _e105, pixel_1);
                    if ((_e106 != THRONG_NO_BUCKET)) {
                        uint _e111 = camera;
                        uint _e114 = _group_0_binding_1_cs.bucket_count;
                        uint _e119 = atomicAdd(_group_0_binding_6_cs.words[((_e111 * _e114) + _e106)], 1u);
                        uint _e122 = _group_0_binding_6_cs.is_listing;
                        uint _e127 = _group_0_binding_1_cs.instance_room;
                        if (((_e122 != 0u) && (_e119 < _e127))) {
                            uint _e134 = model;
                            _group_0_binding_7_cs[_e119] = ((actor_3 << 12u) | _e134);
                        }
                    }
                }
            }
        }
    }
    return;
}
