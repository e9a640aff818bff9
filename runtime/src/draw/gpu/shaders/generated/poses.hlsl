// Throng's GPU crowds. This is generated from the WGSL, which has the comments.
struct ThrongInstance {
    uint4 pose;
    uint actor;
    uint mesh;
    uint point_;
    uint seat;
};

static const uint THRONG_NONE = 4294967295u;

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

uint2 throng_texel(uint index);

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
    uint at_4 = ((_e7.x + (early * stride)) + (joint * 3u));
    const float4 _e40 = throng_integers(at_4);
    const float4 _e42 = throng_integers((at_4 + stride));
    const float4 _e47 = throng_integers((at_4 + 1u));
    const float4 _e51 = throng_integers(((at_4 + stride) + 1u));
    const float4 _e56 = throng_integers((at_4 + 2u));
    const float4 _e60 = throng_integers(((at_4 + stride) + 2u));
    return float3x4((lerp(_e40, _e42, late) * scales), (lerp(_e47, _e51, late) * scales), (lerp(_e56, _e60, late) * scales));
}

float3x4 throng_rig_joint(uint4 pose, uint joint_1)
{
    float3x4 sum = (float3x4)0;
    uint layer = 0u;

    float share = (float(((pose.z & 255u) | ((pose.w & 255u) << 8u))) / 65535.0);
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
        if ((_e20 <= uint((share > 0.0)))) {
        } else {
            break;
        }
        {
            uint _e25 = layer;
            uint _e29 = layer;
            const float3x4 _e33 = throng_sample((pose[min(uint(_e25), 3u)] & 1048575u), pose[min(uint((_e29 + 2u)), 3u)], joint_1);
            uint _e36 = layer;
            float3x4 _e41 = sum;
            sum = (_e41 + mul(((_e36 == 0u) ? (1.0 - share) : share), _e33));
        }
    }
    float3x4 _e46 = sum;
    return _e46;
}

float3x4 throng_joint(uint4 pose_1, uint joint_2)
{
    uint skin_1 = ((pose_1.x >> 20u) | ((pose_1.y >> 20u) << 12u));
    const uint2 _e12 = throng_texel(0u);
    const uint2 _e15 = throng_texel((_e12.x + skin_1));
    uint entry = (_e15.x + (joint_2 * 7u));
    const uint2 _e20 = throng_texel(entry);
    const float3x4 _e22 = throng_rig_joint(pose_1, _e20.x);
    const float3x4 _e25 = throng_matrix((entry + 1u));
    const float3x4 _e26 = throng_product(_e22, _e25);
    return _e26;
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

ThrongInstance throng_instance(uint index_1);

float3x4 throng_offset(uint point_)
{
    const float3x4 _e1 = throng_matrix(point_);
    return _e1;
}

float3x4 throng_place(uint index_2)
{
    float3x4 place = (float3x4)0;
    uint at_3 = (uint)0;
    uint joint_3 = 65535u;

    const float3x4 _e1 = throng_identity();
    place = _e1;
    at_3 = index_2;
    while(true) {
        uint _e6 = at_3;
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
        uint _e34 = at_3;
        at_3 = (_e34 - (_e7.seat & 65535u));
    }
    float3x4 _e36 = place;
    return _e36;
}

float3x4 throng_vertex(uint index_3, uint4 joints, float4 weights)
{
    float3x4 skin = (float3x4)0;
    float4 left = (float4)0;
    uint4 places = (uint4)0;

    const ThrongInstance _e3 = throng_instance(index_3);
    uint4 pose_2 = _e3.pose;
    const float3x4 _e5 = throng_identity();
    skin = mul(float((pose_2.x == THRONG_NONE)), _e5);
    left = (weights * float((pose_2.x != THRONG_NONE)));
    places = joints;
    while(true) {
        float4 _e19 = left;
        if (any((_e19 > (0.0).xxxx))) {
        } else {
            break;
        }
        {
            uint _e25 = places.x;
            const float3x4 _e26 = throng_joint(pose_2, _e25);
            float _e28 = left.x;
            float3x4 _e30 = skin;
            skin = (_e30 + mul(_e28, _e26));
            float4 _e32 = left;
            left = float4(_e32.yzw, 0.0);
            uint4 _e36 = places;
            places = _e36.yzwx;
        }
    }
    const float3x4 _e38 = throng_place(index_3);
    float3x4 _e39 = skin;
    const float3x4 _e40 = throng_product(_e38, _e39);
    return _e40;
}
