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
ByteAddressBuffer throng_records_a : register(t2);
ByteAddressBuffer throng_records_b : register(t3);
ByteAddressBuffer throng_records_c : register(t4);
static uint2 throng_elapsed = (uint2)0;
static uint4 throng_start = (uint4)0;
static uint4 throng_body = (uint4)0;
ByteAddressBuffer throng_actors : register(t5);
ByteAddressBuffer throng_frame : register(t1);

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
    uint at_6 = ((_e7.x + (early * stride)) + (joint * 3u));
    const float4 _e40 = throng_integers(at_6);
    const float4 _e42 = throng_integers((at_6 + stride));
    const float4 _e47 = throng_integers((at_6 + 1u));
    const float4 _e51 = throng_integers(((at_6 + stride) + 1u));
    const float4 _e56 = throng_integers((at_6 + 2u));
    const float4 _e60 = throng_integers(((at_6 + stride) + 2u));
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
    uint skin_4 = ((pose_1.x >> 20u) | ((pose_1.y >> 20u) << 12u));
    const uint2 _e12 = throng_texel(0u);
    const uint2 _e15 = throng_texel((_e12.x + skin_4));
    uint entry_2 = (_e15.x + (joint_2 * 7u));
    const uint2 _e20 = throng_texel(entry_2);
    const float3x4 _e22 = throng_rig_joint(pose_1, _e20.x);
    const float3x4 _e25 = throng_matrix((entry_2 + 1u));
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
    uint at_7 = ((_e5 + point_) - THRONG_TABLE_TEXELS);
    const uint4 _e9 = throng_row(at_7);
    const uint4 _e13 = throng_row((at_7 + 1u));
    const uint4 _e17 = throng_row((at_7 + 2u));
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

uint throng_actor(uint instance)
{
    return (instance >> 12u);
}

uint throng_model(uint instance_1)
{
    return (instance_1 & 4095u);
}

uint2 throng_user_data(uint instance_2)
{
    const uint _e2 = throng_actor(instance_2);
    uint4 _e4 = asuint(throng_actors.Load4(_e2*16));
    return _e4.zw;
}

float3x4 throng_near_matrix(uint at_5)
{
    uint4 _e4 = asuint(throng_frame.Load4(at_5*16+1088));
    uint4 _e11 = asuint(throng_frame.Load4((at_5 + 1u)*16+1088));
    uint4 _e18 = asuint(throng_frame.Load4((at_5 + 2u)*16+1088));
    return float3x4(asfloat(_e4), asfloat(_e11), asfloat(_e18));
}

float3x4 throng_near_skin(uint entry, uint4 joints_1, float4 weights_1)
{
    float3x4 skin_2 = (float3x4)0;
    int influence = int(1);

    uint palette = asuint(throng_frame.Load(0+(entry + 3u)*16+1088));
    if ((palette == THRONG_NONE)) {
        const float3x4 _e12 = throng_near_matrix(entry);
        return _e12;
    }
    const float3x4 _e17 = throng_near_matrix((palette + (3u * joints_1.x)));
    skin_2 = mul(weights_1.x, _e17);
    bool loop_init_1 = true;
    while(true) {
        if (!loop_init_1) {
            int _e38 = influence;
            influence = asint(asuint(_e38) + asuint(int(1)));
        }
        loop_init_1 = false;
        int _e23 = influence;
        if ((_e23 < int(4))) {
        } else {
            break;
        }
        {
            int _e27 = influence;
            const float3x4 _e31 = throng_near_matrix((palette + (3u * joints_1[min(uint(_e27), 3u)])));
            int _e32 = influence;
            float3x4 _e35 = skin_2;
            skin_2 = (_e35 + mul(weights_1[min(uint(_e32), 3u)], _e31));
        }
    }
    const float3x4 _e40 = throng_near_matrix(entry);
    float3x4 _e41 = skin_2;
    const float3x4 _e42 = throng_product(_e40, _e41);
    return _e42;
}

float3x4 throng_skin_at(uint instance_3, uint4 joints_2, float4 weights_2, bool is_previous)
{
    uint entry_1 = (uint)0;
    float posed = 0.0;
    float3x4 skin_3 = (float3x4)0;

    const uint _e4 = throng_actor(instance_3);
    uint _e8 = asuint(throng_actors.Load(4+_e4*16));
    entry_1 = _e8;
    uint _e10 = entry_1;
    if ((_e10 != THRONG_NONE)) {
        const uint _e14 = throng_model(instance_3);
        uint _e16 = entry_1;
        entry_1 = (_e16 + (4u * _e14));
        if (is_previous) {
            uint _e20 = entry_1;
            uint _e25 = asuint(throng_frame.Load(4+(_e20 + 3u)*16+1088));
            entry_1 = _e25;
        }
    }
    const float3x4 _e28 = throng_identity();
    skin_3 = mul(0.0, _e28);
    uint _e32 = entry_1;
    if ((_e32 != THRONG_NONE)) {
        uint _e37 = entry_1;
        uint _e42 = asuint(throng_frame.Load(8+(_e37 + 3u)*16+1088));
        posed = asfloat(_e42);
        uint _e44 = entry_1;
        const float3x4 _e45 = throng_near_skin(_e44, joints_2, weights_2);
        float _e46 = posed;
        skin_3 = mul(_e46, _e45);
    }
    float _e48 = posed;
    if ((_e48 < 1.0)) {
        const bool _e51 = throng_open(_e4);
        if (_e51) {
            if (is_previous) {
                uint2 _e55 = asuint(throng_frame.Load2(8));
                uint4 _e57 = throng_start;
                const uint2 _e59 = throng_difference(_e55, _e57.xy);
                throng_elapsed = _e59;
            }
            float _e62 = asfloat(throng_frame.Load(16));
            float _e65 = asfloat(throng_frame.Load(20));
            const float3x4 _e67 = throng_world(_e4, (is_previous ? _e65 : _e62));
            uint _e70 = throng_body.z;
            const uint _e73 = throng_model(instance_3);
            const float3x4 _e75 = throng_vertex(((_e70 >> 16u) + _e73), joints_2, weights_2);
            const float3x4 _e76 = throng_product(_e67, _e75);
            float _e77 = posed;
            float3x4 _e81 = skin_3;
            skin_3 = (_e81 + mul((1.0 - _e77), _e76));
        }
    }
    float3x4 _e83 = skin_3;
    return _e83;
}

float3x4 throng_skin(uint instance_4, uint4 joints_3, float4 weights_3)
{
    const float3x4 _e4 = throng_skin_at(instance_4, joints_3, weights_3, false);
    return _e4;
}

float3x4 throng_previous_skin(uint instance_5, uint4 joints_4, float4 weights_4)
{
    const float3x4 _e4 = throng_skin_at(instance_5, joints_4, weights_4, true);
    return _e4;
}
