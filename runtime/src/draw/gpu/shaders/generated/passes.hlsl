// Throng's GPU crowds. This is generated from the WGSL, which has the comments.
struct ThrongInstance {
    uint4 pose;
    uint actor;
    uint mesh;
    uint point_;
    uint seat;
};

struct ThrongCamera {
    float4 planes[6];
    float4 depth;
    float focal_length;
    float pixels_of_error;
    uint level;
    float smallest_pixels;
};

static const uint THRONG_NONE = 4294967295u;
static const uint THRONG_PAGE_ROWS = 8388608u;
static const uint THRONG_TABLE_TEXELS = 16777216u;
static const uint THRONG_NO_BUCKET = 262143u;

ByteAddressBuffer throng_table : register(t0);
static uint throng_record = (uint)0;
RWByteAddressBuffer throng_records_a : register(u2);
RWByteAddressBuffer throng_records_b : register(u3);
RWByteAddressBuffer throng_records_c : register(u4);
static uint2 throng_elapsed = (uint2)0;
static uint4 throng_start = (uint4)0;
static uint4 throng_body = (uint4)0;
RWByteAddressBuffer throng_actors : register(u5);
ByteAddressBuffer throng_frame : register(t1);
RWByteAddressBuffer throng_draws : register(u6);
RWByteAddressBuffer throng_instances : register(u7);

float3x4 throng_identity()
{
    return float3x4(float4(1.0, 0.0, 0.0, 0.0), float4(0.0, 1.0, 0.0, 0.0), float4(0.0, 0.0, 1.0, 0.0));
}

float3x4 throng_product(float3x4 second, float3x4 first)
{
    return mul(second, float4x4(first[0], first[1], first[2], float4(0.0, 0.0, 0.0, 1.0)));
}

float throng_handedness(float3x4 transform)
{
    return ((dot(cross(transform[0].xyz, transform[1].xyz), transform[2].xyz) < 0.0) ? -1.0 : 1.0);
}

float3 throng_unit(float3 direction)
{
    return (direction * rsqrt(max(dot(direction, direction), 1e-37)));
}

float3 throng_normal(float3x4 transform_1, float3 normal)
{
    float3 x = transform_1[0].xyz;
    float3 y = transform_1[1].xyz;
    float3 z = transform_1[2].xyz;
    const float3 _e13 = throng_unit(mul(float3x3(cross(y, z), cross(z, x), cross(x, y)), normal));
    const float _e14 = throng_handedness(transform_1);
    return (_e13 * _e14);
}

float4 throng_tangent(float3x4 transform_2, float4 tangent)
{
    const float3 _e6 = throng_unit(mul(transform_2, float4(tangent.xyz, 0.0)));
    const float _e8 = throng_handedness(transform_2);
    return float4(_e6, (tangent.w * _e8));
}

uint2 throng_texel(uint index)
{
    uint2 _e3 = asuint(throng_table.Load2(index*8));
    return _e3;
}

float4 throng_floats(uint at)
{
    const uint2 _e1 = throng_texel(at);
    const uint2 _e4 = throng_texel((at + 1u));
    return asfloat(uint4(_e1, _e4));
}

float3x4 throng_matrix(uint at_1)
{
    const float4 _e1 = throng_floats(at_1);
    const float4 _e4 = throng_floats((at_1 + 2u));
    const float4 _e7 = throng_floats((at_1 + 4u));
    return float3x4(_e1, _e4, _e7);
}

float4 throng_integers(uint at_2)
{
    const uint2 _e1 = throng_texel(at_2);
    return float4((asint((_e1.xxyy << uint4(16u, 0u, 16u, 0u))) >> (16u).xxxx));
}

uint naga_f2u32(float value) {
    return uint(clamp(value, 0.0, 4294967000.0));
}

float3x4 throng_sample(uint clip_, uint phase, uint joint)
{
    const uint2 _e7 = throng_texel((1u + (clip_ * 2u)));
    const uint2 _e12 = throng_texel((2u + (clip_ * 2u)));
    float4 scales = asfloat(_e12).xxxy;
    uint steps = (_e7.y >> 16u);
    uint stride = (_e7.y & 65535u);
    float place_1 = ((float((phase >> 8u)) / 16777215.0) * float(steps));
    uint early = min(naga_f2u32(place_1), (steps - 1u));
    float late = (place_1 - float(early));
    uint at_5 = ((_e7.x + (early * stride)) + (joint * 3u));
    const float4 _e40 = throng_integers(at_5);
    const float4 _e42 = throng_integers((at_5 + stride));
    const float4 _e47 = throng_integers((at_5 + 1u));
    const float4 _e51 = throng_integers(((at_5 + stride) + 1u));
    const float4 _e56 = throng_integers((at_5 + 2u));
    const float4 _e60 = throng_integers(((at_5 + stride) + 2u));
    return float3x4((lerp(_e40, _e42, late) * scales), (lerp(_e47, _e51, late) * scales), (lerp(_e56, _e60, late) * scales));
}

float3x4 throng_rig_joint(uint4 pose, uint joint_1)
{
    float3x4 sum = (float3x4)0;
    uint layer = 0u;

    float share_1 = (float(((pose.z & 255u) | ((pose.w & 255u) << 8u))) / 65535.0);
    const float3x4 _e14 = throng_identity();
    sum = mul(0.0, _e14);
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
            const float3x4 _e33 = throng_sample((pose[min(uint(_e25), 3u)] & 1048575u), pose[min(uint((_e29 + 2u)), 3u)], joint_1);
            uint _e36 = layer;
            float3x4 _e41 = sum;
            sum = (_e41 + mul(((_e36 == 0u) ? (1.0 - share_1) : share_1), _e33));
        }
    }
    float3x4 _e46 = sum;
    return _e46;
}

float3x4 throng_joint(uint4 pose_1, uint joint_2)
{
    uint skin_2 = ((pose_1.x >> 20u) | ((pose_1.y >> 20u) << 12u));
    const uint2 _e12 = throng_texel(0u);
    const uint2 _e15 = throng_texel((_e12.x + skin_2));
    uint entry = (_e15.x + (joint_2 * 7u));
    const uint2 _e20 = throng_texel(entry);
    const float3x4 _e22 = throng_rig_joint(pose_1, _e20.x);
    const float3x4 _e25 = throng_matrix((entry + 1u));
    const float3x4 _e26 = throng_product(_e22, _e25);
    return _e26;
}

uint4 throng_row(uint at_3)
{
    if ((at_3 < THRONG_PAGE_ROWS)) {
        uint4 _e5 = asuint(throng_records_a.Load4(at_3*16));
        return _e5;
    }
    if ((at_3 < 16777216u)) {
        uint4 _e12 = asuint(throng_records_b.Load4((at_3 - THRONG_PAGE_ROWS)*16));
        return _e12;
    }
    uint4 _e17 = asuint(throng_records_c.Load4((at_3 - 16777216u)*16));
    return _e17;
}

uint4 throng_piece(uint index_1)
{
    uint _e2 = throng_record;
    const uint4 _e6 = throng_row(((_e2 + 2u) + index_1));
    return _e6;
}

bool throng_is_negative(uint2 number)
{
    return (number.y >= 2147483648u);
}

uint throng_carry(uint a, uint b)
{
    uint2 low = (uint2(a, b) & (65535u).xx);
    uint2 high = (uint2(a, b) >> (16u).xx);
    uint first_1 = ((high.x * low.y) + ((low.x * low.y) >> 16u));
    uint second_1 = ((low.x * high.y) + (first_1 & 65535u));
    return (((high.x * high.y) + (first_1 >> 16u)) + (second_1 >> 16u));
}

uint throng_phase(uint4 clock, uint2 elapsed)
{
    const uint _e5 = throng_carry(clock.z, elapsed.x);
    return (((clock.y + _e5) + (clock.z * elapsed.y)) + (clock.w * elapsed.x));
}

uint throng_layer_phase(uint4 layer_1)
{
    uint2 _e7 = throng_elapsed;
    const bool _e8 = throng_is_negative(_e7);
    bool waits = (((layer_1.x & 1073741824u) != 0u) && _e8);
    uint2 _e11 = throng_elapsed;
    const uint _e12 = throng_phase(layer_1, _e11);
    return ((waits ? layer_1.y : _e12) & 4294967040u);
}

uint4 throng_pose(uint motion, uint skin)
{
    uint4 pose_2 = (uint4)0;

    const uint4 _e2 = throng_row(motion);
    const uint _e7 = throng_layer_phase(_e2);
    pose_2 = uint4((_e2.x & 1048575u), 0u, _e7, 0u);
    if ((_e2.x >= 2147483648u)) {
        const uint4 _e16 = throng_row((motion + 1u));
        const uint4 _e19 = throng_row((motion + 2u));
        float4 fade = asfloat(_e19);
        uint _e23 = throng_elapsed.x;
        uint _e27 = throng_elapsed.y;
        float elapsed_1 = (float(_e23) + (float(_e27) * 4294967300.0));
        uint2 _e37 = throng_elapsed;
        const bool _e38 = throng_is_negative(_e37);
        float faded = (_e38 ? 0.0 : min((elapsed_1 * fade.w), 1.0));
        float total = lerp(1.0, fade.z, faded);
        uint share_2 = naga_f2u32(((saturate((lerp(fade.x, fade.y, faded) / total)) * 65535.0) + 0.5));
        uint _e55 = pose_2.x;
        uint _e60 = pose_2.z;
        const uint _e64 = throng_layer_phase(_e16);
        pose_2 = uint4(_e55, (_e16.x & 1048575u), (_e60 | (share_2 & 255u)), (_e64 | (share_2 >> 8u)));
    }
    uint4 _e69 = pose_2;
    return (_e69 | uint4((skin << 20u), ((skin >> 12u) << 20u), 0u, 0u));
}

ThrongInstance ConstructThrongInstance(uint4 arg0, uint arg1, uint arg2, uint arg3, uint arg4) {
    ThrongInstance ret = (ThrongInstance)0;
    ret.pose = arg0;
    ret.actor = arg1;
    ret.mesh = arg2;
    ret.point_ = arg3;
    ret.seat = arg4;
    return ret;
}

ThrongInstance throng_instance(uint index_2)
{
    uint4 pose_3 = (4294967295u).xxxx;

    const uint4 _e1 = throng_piece(index_2);
    if (((_e1.z & 65535u) != 0u)) {
        uint _e11 = throng_record;
        const uint4 _e19 = throng_pose((_e11 + (_e1.z & 65535u)), (_e1.w & 1048575u));
        pose_3 = _e19;
    }
    uint point_1 = (_e1.y & 67108863u);
    uint joint_4 = (((_e1.w >> 20u) == 4095u) ? 65535u : (_e1.w >> 20u));
    uint seat = ((joint_4 << 16u) | ((_e1.x >> 18u) & 8191u));
    uint4 _e41 = pose_3;
    const ThrongInstance thronginstance = ConstructThrongInstance(_e41, 0u, 0u, ((point_1 == 0u) ? THRONG_NONE : point_1), seat);
    return thronginstance;
}

float3x4 throng_offset(uint point_)
{
    if ((point_ < THRONG_TABLE_TEXELS)) {
        const float3x4 _e3 = throng_matrix(point_);
        return _e3;
    }
    uint _e5 = throng_record;
    uint at_6 = ((_e5 + point_) - THRONG_TABLE_TEXELS);
    const uint4 _e9 = throng_row(at_6);
    const uint4 _e13 = throng_row((at_6 + 1u));
    const uint4 _e17 = throng_row((at_6 + 2u));
    return float3x4(asfloat(_e9), asfloat(_e13), asfloat(_e17));
}

float3x4 throng_place(uint index_3)
{
    float3x4 place = (float3x4)0;
    uint at_4 = (uint)0;
    uint joint_3 = 65535u;

    const float3x4 _e1 = throng_identity();
    place = _e1;
    at_4 = index_3;
    while(true) {
        uint _e6 = at_4;
        const ThrongInstance _e7 = throng_instance(_e6);
        uint _e8 = joint_3;
        if ((_e8 != 65535u)) {
            uint _e12 = joint_3;
            const float3x4 _e13 = throng_rig_joint(_e7.pose, _e12);
            float3x4 _e14 = place;
            const float3x4 _e15 = throng_product(_e13, _e14);
            place = _e15;
        }
        if (((_e7.seat & 65535u) == 0u)) {
            break;
        }
        if ((_e7.point_ != THRONG_NONE)) {
            const float3x4 _e25 = throng_offset(_e7.point_);
            float3x4 _e26 = place;
            const float3x4 _e27 = throng_product(_e25, _e26);
            place = _e27;
        }
        joint_3 = (_e7.seat >> 16u);
        uint _e34 = at_4;
        at_4 = (_e34 - (_e7.seat & 65535u));
    }
    float3x4 _e36 = place;
    return _e36;
}

float3x4 throng_vertex(uint index_4, uint4 joints, float4 weights)
{
    float3x4 skin_1 = (float3x4)0;
    float4 left = (float4)0;
    uint4 places = (uint4)0;

    const ThrongInstance _e3 = throng_instance(index_4);
    uint4 pose_4 = _e3.pose;
    const float3x4 _e5 = throng_identity();
    skin_1 = mul(float((pose_4.x == THRONG_NONE)), _e5);
    left = (weights * float((pose_4.x != THRONG_NONE)));
    places = joints;
    while(true) {
        float4 _e19 = left;
        if (any((_e19 > (0.0).xxxx))) {
        } else {
            break;
        }
        {
            uint _e25 = places.x;
            const float3x4 _e26 = throng_joint(pose_4, _e25);
            float _e28 = left.x;
            float3x4 _e30 = skin_1;
            skin_1 = (_e30 + mul(_e28, _e26));
            float4 _e32 = left;
            left = float4(_e32.yzw, 0.0);
            uint4 _e36 = places;
            places = _e36.yzwx;
        }
    }
    const float3x4 _e38 = throng_place(index_4);
    float3x4 _e39 = skin_1;
    const float3x4 _e40 = throng_product(_e38, _e39);
    return _e40;
}

uint2 throng_difference(uint2 later, uint2 earlier)
{
    return ((later - earlier) - uint2(0u, uint((later.x < earlier.x))));
}

bool throng_open(uint actor)
{
    uint _e5 = asuint(throng_actors.Load(0+actor*16));
    throng_record = _e5;
    while(true) {
        uint _e7 = throng_record;
        if ((_e7 != THRONG_NONE)) {
        } else {
            break;
        }
        {
            uint _e12 = throng_record;
            const uint4 _e13 = throng_row(_e12);
            throng_start = _e13;
            uint2 _e17 = asuint(throng_frame.Load2(0));
            uint4 _e19 = throng_start;
            const uint2 _e21 = throng_difference(_e17, _e19.xy);
            throng_elapsed = _e21;
            uint2 _e23 = throng_elapsed;
            const bool _e24 = throng_is_negative(_e23);
            if (!(_e24)) {
                uint _e28 = throng_record;
                const uint4 _e31 = throng_row((_e28 + 1u));
                throng_body = _e31;
                return true;
            }
            uint _e36 = throng_start.z;
            throng_record = _e36;
        }
    }
    return false;
}

bool throng_is_placed(uint actor_1, uint generation)
{
    uint _e5 = asuint(throng_frame.Load(28));
    uint mark = asuint(throng_actors.Load(12+(_e5 + (3u * actor_1))*16));
    return ((mark != 0u) && ((mark >> 8u) == (generation & 16777215u)));
}

float4 throng_turn(uint2 words)
{
    return float4((asint((words.xxyy << uint4(16u, 0u, 16u, 0u))) >> (16u).xxxx));
}

float3x4 throng_world(uint actor_2, float share)
{
    uint older = (uint)0;

    uint _e4 = throng_body.y;
    uint _e7 = throng_body.y;
    uint _e10 = throng_body.w;
    const bool _e11 = throng_is_placed(_e7, _e10);
    uint carrier = (_e11 ? _e4 : actor_2);
    uint _e15 = asuint(throng_frame.Load(28));
    uint newer = (_e15 + (3u * carrier));
    uint _e21 = asuint(throng_frame.Load(24));
    older = (_e21 + (3u * carrier));
    uint _e27 = older;
    uint _e30 = asuint(throng_actors.Load(12+_e27*16));
    uint _e34 = asuint(throng_actors.Load(12+newer*16));
    if ((_e30 != _e34)) {
        older = newer;
    }
    uint _e37 = older;
    uint4 _e39 = asuint(throng_actors.Load4(_e37*16));
    uint4 _e44 = asuint(throng_actors.Load4(newer*16));
    float3 origin = lerp(asfloat(_e39.xyz), asfloat(_e44.xyz), share);
    uint _e49 = older;
    uint4 early_1 = asuint(throng_actors.Load4((_e49 + 1u)*16));
    uint4 late_1 = asuint(throng_actors.Load4((newer + 1u)*16));
    const float4 _e60 = throng_turn(early_1.xy);
    const float4 _e62 = throng_turn(late_1.xy);
    float4 q = normalize(lerp((_e60 * ((dot(_e60, _e62) < 0.0) ? -1.0 : 1.0)), _e62, share));
    float2 scales_1 = lerp(asfloat(early_1.zw), asfloat(late_1.zw), share);
    uint _e78 = older;
    uint4 _e82 = asuint(throng_actors.Load4((_e78 + 2u)*16));
    uint4 _e88 = asuint(throng_actors.Load4((newer + 2u)*16));
    float4 rest = lerp(asfloat(_e82), asfloat(_e88), share);
    float3 x_1 = float3((1.0 - (2.0 * ((q.y * q.y) + (q.z * q.z)))), (2.0 * ((q.x * q.y) + (q.z * q.w))), (2.0 * ((q.x * q.z) - (q.y * q.w))));
    float3 y_1 = float3((2.0 * ((q.x * q.y) - (q.z * q.w))), (1.0 - (2.0 * ((q.x * q.x) + (q.z * q.z)))), (2.0 * ((q.y * q.z) + (q.x * q.w))));
    float3 z_1 = cross(x_1, y_1);
    return transpose(float4x3((x_1 * scales_1.x), ((x_1 * rest.y) + (y_1 * scales_1.y)), (((x_1 * rest.z) + (y_1 * rest.w)) + (z_1 * rest.x)), origin));
}

bool throng_is_shown(uint4 piece)
{
    uint gate = (uint)0;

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
            const uint4 _e12 = throng_row((_e9 + _e10));
            uint2 _e14 = throng_elapsed;
            const uint _e15 = throng_phase(_e12, _e14);
            if ((_e15 >= _e12.x)) {
                return false;
            }
            uint _e20 = throng_record;
            uint _e21 = gate;
            const uint4 _e25 = throng_row(((_e20 + _e21) + 1u));
            gate = _e25.x;
        }
    }
    return true;
}

bool throng_sees(uint camera_1, float4 centre, float radius)
{
    int side = int(0);

    bool loop_init_1 = true;
    while(true) {
        if (!loop_init_1) {
            int _e23 = side;
            side = asint(asuint(_e23) + asuint(int(1)));
        }
        loop_init_1 = false;
        int _e5 = side;
        if ((_e5 < int(6))) {
        } else {
            break;
        }
        {
            int _e12 = side;
            float4 plane = asfloat(throng_frame.Load4(_e12*16+0+camera_1*128+64));
            if ((dot(plane, centre) < (-(radius) * length(plane.xyz)))) {
                return false;
            }
        }
    }
    return true;
}

uint throng_bucket(uint camera_2, uint4 piece_1, float actor_pixel)
{
    uint bucket = (uint)0;
    uint level = 0u;

    bucket = (piece_1.x & THRONG_NO_BUCKET);
    uint _e7 = bucket;
    if ((_e7 == THRONG_NO_BUCKET)) {
        uint _e10 = bucket;
        return _e10;
    }
    float pixel = (actor_pixel * exp2(((32.0 - float((piece_1.y >> 26u))) / 3.0)));
    uint _e24 = asuint(throng_frame.Load(48));
    uint _e26 = bucket;
    uint _e31 = asuint(throng_table.Load(4+(_e24 + (2u * _e26))*8));
    float size = asfloat(_e31);
    bool is_prop = (piece_1.x >= 2147483648u);
    float _e40 = asfloat(throng_frame.Load(124+camera_2*128+64));
    const bool _e44 = throng_is_shown(piece_1);
    if (((is_prop && (size < (pixel * _e40))) || !(_e44))) {
        return THRONG_NO_BUCKET;
    }
    uint fixed_level = asuint(throng_frame.Load(120+camera_2*128+64));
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
            uint _e59 = asuint(throng_frame.Load(48));
            uint _e61 = bucket;
            uint at_7 = (_e59 + (2u * _e61));
            uint _e69 = asuint(throng_table.Load(4+(at_7 + 1u)*8));
            bool is_coarsest = (_e69 >= 2147483648u);
            if (is_coarsest) {
                break;
            }
            uint _e77 = asuint(throng_table.Load(0+(at_7 + 2u)*8));
            float next_error = asfloat(_e77);
            float _e85 = asfloat(throng_frame.Load(116+camera_2*128+64));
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

uint naga_div(uint lhs, uint rhs) {
    return lhs / (rhs == 0u ? 1u : rhs);
}

uint naga_mod(uint lhs, uint rhs) {
    return lhs % (rhs == 0u ? 1u : rhs);
}

[numthreads(64, 1, 1)]
void throng_prepare(uint3 id : SV_DispatchThreadID)
{
    if ((id.x == 0u)) {
        throng_draws.Store(0, asuint(0u));
        throng_draws.Store(4, asuint(0u));
    }
    uint _e13 = asuint(throng_frame.Load(36));
    uint _e16 = asuint(throng_frame.Load(40));
    if ((id.x < (_e13 * _e16))) {
        throng_draws.Store(id.x*4+8, asuint(0u));
    }
    uint _e27 = asuint(throng_frame.Load(56));
    if ((id.x < _e27)) {
        uint _e33 = asuint(throng_frame.Load(60));
        uint4 row = asuint(throng_frame.Load4((_e33 + id.x)*16+1088));
        uint _e42 = asuint(throng_frame.Load(60));
        uint _e45 = asuint(throng_frame.Load(56));
        uint4 addresses = asuint(throng_frame.Load4(((_e42 + _e45) + naga_div(id.x, 4u))*16+1088));
        uint page = naga_div(addresses[min(uint(naga_mod(id.x, 4u)), 3u)], THRONG_PAGE_ROWS);
        uint at_8 = naga_mod(addresses[min(uint(naga_mod(id.x, 4u)), 3u)], THRONG_PAGE_ROWS);
        if ((page == 0u)) {
            throng_records_a.Store4(at_8*16, asuint(row));
            return;
        } else {
            if ((page == 1u)) {
                throng_records_b.Store4(at_8*16, asuint(row));
                return;
            } else {
                if ((page == 2u)) {
                    throng_records_c.Store4(at_8*16, asuint(row));
                    return;
                } else {
                    throng_actors.Store4(at_8*16, asuint(row));
                    return;
                }
            }
        }
    } else {
        return;
    }
}

[numthreads(64, 1, 1)]
void throng_cull(uint3 id_1 : SV_DispatchThreadID)
{
    bool may_be_anywhere = false;
    uint camera = 0u;
    uint model = (uint)0;

    uint actor_3 = id_1.x;
    uint _e4 = asuint(throng_frame.Load(32));
    if ((actor_3 >= _e4)) {
        return;
    }
    const bool _e6 = throng_open(actor_3);
    if (!(_e6)) {
        return;
    }
    uint _e10 = throng_start.w;
    const bool _e11 = throng_is_placed(actor_3, _e10);
    if (!(_e11)) {
        return;
    }
    float _e15 = asfloat(throng_frame.Load(16));
    const float3x4 _e16 = throng_world(actor_3, _e15);
    float4x3 columns = transpose(_e16);
    float scale = max(length(columns[0]), max(length(columns[1]), length(columns[2])));
    float4 centre_1 = float4(columns[3], 1.0);
    uint _e31 = throng_body.x;
    float radius_1 = (asfloat(_e31) * scale);
    uint entry_1 = asuint(throng_actors.Load(4+actor_3*16));
    if ((entry_1 != THRONG_NONE)) {
        uint _e48 = asuint(throng_frame.Load(12+(entry_1 + 3u)*16+1088));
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
        uint _e56 = asuint(throng_frame.Load(36));
        if ((_e53 < _e56)) {
        } else {
            break;
        }
        {
            bool _e58 = may_be_anywhere;
            uint _e60 = camera;
            const bool _e61 = throng_sees(_e60, centre_1, radius_1);
            if ((!(_e58) && !(_e61))) {
                continue;
            }
            uint _e66 = camera;
            float4 depth = asfloat(throng_frame.Load4(96+_e66*128+64));
            float nearest = max((abs(dot(depth, centre_1)) - (radius_1 * length(depth.xyz))), 0.0);
            uint _e80 = camera;
            float _e83 = asfloat(throng_frame.Load(112+_e80*128+64));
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
                    const uint4 _e105 = throng_piece(((_e100 >> 16u) + _e103));
                    const uint _e106 = throng_bucket(_e97, _e105, pixel_1);
                    if ((_e106 != THRONG_NO_BUCKET)) {
                        uint _e111 = camera;
                        uint _e114 = asuint(throng_frame.Load(40));
                        uint _e119; throng_draws.InterlockedAdd(((_e111 * _e114) + _e106)*4+8, 1u, _e119);
                        uint _e122 = asuint(throng_draws.Load(4));
                        uint _e127 = asuint(throng_frame.Load(52));
                        if (((_e122 != 0u) && (_e119 < _e127))) {
                            uint _e134 = model;
                            throng_instances.Store(_e119*4, asuint(((actor_3 << 12u) | _e134)));
                        }
                    }
                }
            }
        }
    }
    return;
}

[numthreads(64, 1, 1)]
void throng_allot(uint3 id_2 : SV_DispatchThreadID)
{
    uint batch = (uint)0;

    uint _e3 = asuint(throng_frame.Load(36));
    uint _e6 = asuint(throng_frame.Load(40));
    uint counters = (_e3 * _e6);
    if ((id_2.x >= counters)) {
        return;
    }
    if ((id_2.x == 0u)) {
        throng_draws.Store(4, asuint(1u));
    }
    uint wanted = asuint(throng_draws.Load(id_2.x*4+8));
    uint _e23; throng_draws.InterlockedAdd(0, wanted, _e23);
    uint _e26 = asuint(throng_frame.Load(52));
    uint first_2 = min(_e23, _e26);
    throng_draws.Store(id_2.x*4+8, asuint(first_2));
    uint _e35 = asuint(throng_frame.Load(40));
    uint camera_3 = naga_div(id_2.x, _e35);
    uint _e40 = asuint(throng_frame.Load(48));
    uint _e45 = asuint(throng_frame.Load(40));
    uint2 batches = asuint(throng_table.Load2(((_e40 + (2u * naga_mod(id_2.x, _e45))) + 1u)*8));
    batch = batches.x;
    bool loop_init_5 = true;
    while(true) {
        if (!loop_init_5) {
            uint _e117 = batch;
            batch = (_e117 + 1u);
        }
        loop_init_5 = false;
        uint _e55 = batch;
        if ((_e55 < (batches.x + (batches.y & 2147483647u)))) {
        } else {
            break;
        }
        {
            uint _e65 = asuint(throng_frame.Load(48));
            uint _e69 = asuint(throng_frame.Load(40));
            uint _e72 = batch;
            uint2 corners = asuint(throng_table.Load2(((_e65 + (2u * _e69)) + _e72)*8));
            uint _e79 = asuint(throng_frame.Load(44));
            uint _e81 = batch;
            uint at_9 = (counters + (5u * ((camera_3 * _e79) + _e81)));
            throng_draws.Store(at_9*4+8, asuint(corners.y));
            uint _e96 = asuint(throng_frame.Load(52));
            throng_draws.Store((at_9 + 1u)*4+8, asuint(min(wanted, (_e96 - first_2))));
            throng_draws.Store((at_9 + 2u)*4+8, asuint(corners.x));
            throng_draws.Store((at_9 + 3u)*4+8, asuint(0u));
            throng_draws.Store((at_9 + 4u)*4+8, asuint(first_2));
        }
    }
    return;
}
