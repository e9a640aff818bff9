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

layout(std430, binding = 2) buffer type_11_block_0Compute { uvec4 _group_0_binding_2_cs[]; };

layout(std430, binding = 3) buffer type_11_block_1Compute { uvec4 _group_0_binding_3_cs[]; };

layout(std430, binding = 4) buffer type_11_block_2Compute { uvec4 _group_0_binding_4_cs[]; };

layout(std430, binding = 5) buffer type_11_block_3Compute { uvec4 _group_0_binding_5_cs[]; };

layout(std430, binding = 1) readonly buffer ThrongFrame_block_4Compute {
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

layout(std430, binding = 6) buffer ThrongDraws_block_5Compute {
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
    bool loop_init = true;
    while(true) {
        if (!loop_init) {
            int _e23 = side;
            side = (_e23 + 1);
        }
        loop_init = false;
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
    uvec3 id = gl_GlobalInvocationID;
    if ((id.x == 0u)) {
        _group_0_binding_6_cs.allotted = 0u;
        _group_0_binding_6_cs.is_listing = 0u;
    }
    uint _e13 = _group_0_binding_1_cs.camera_count;
    uint _e16 = _group_0_binding_1_cs.bucket_count;
    if ((id.x < (_e13 * _e16))) {
        _group_0_binding_6_cs.words[id.x] = 0u;
    }
    uint _e27 = _group_0_binding_1_cs.patch_count;
    if ((id.x < _e27)) {
        uint _e33 = _group_0_binding_1_cs.patches;
        uvec4 row = _group_0_binding_1_cs.rows[(_e33 + id.x)];
        uint _e42 = _group_0_binding_1_cs.patches;
        uint _e45 = _group_0_binding_1_cs.patch_count;
        uvec4 addresses = _group_0_binding_1_cs.rows[((_e42 + _e45) + (id.x / 4u))];
        uint page = (addresses[(id.x % 4u)] / THRONG_PAGE_ROWS);
        uint at_5 = (addresses[(id.x % 4u)] % THRONG_PAGE_ROWS);
        if ((page == 0u)) {
            _group_0_binding_2_cs[at_5] = row;
            return;
        } else {
            if ((page == 1u)) {
                _group_0_binding_3_cs[at_5] = row;
                return;
            } else {
                if ((page == 2u)) {
                    _group_0_binding_4_cs[at_5] = row;
                    return;
                } else {
                    _group_0_binding_5_cs[at_5] = row;
                    return;
                }
            }
        }
    } else {
        return;
    }
}
