// Skins a crowd's vertices for Bevy's fragment shaders, in the main pass, the prepass and shadow maps.
// A matrix of Throng's is three rows, so it goes to the right of a vector.

#import bevy_pbr::mesh_view_bindings::view

struct Vertex {
    @location(0) position: vec3<f32>,
    @location(1) normal: vec4<f32>,
    @location(2) tangent: vec4<f32>,
    @location(3) uv: vec2<f32>,
    @location(4) uv_b: vec2<f32>,
    @location(5) color: vec4<f32>,
    @location(6) joints: vec4<u32>,
    @location(7) weights: vec4<f32>,
}

// Bevy's `VertexOutput`, whose locations differ between the passes, and then `Actor` of `actor.wgsl`.
struct Output {
    @builtin(position) position: vec4<f32>,
#ifdef PREPASS_PIPELINE
    @location(0) uv: vec2<f32>,
    @location(1) uv_b: vec2<f32>,
    @location(2) world_normal: vec3<f32>,
    @location(3) world_tangent: vec4<f32>,
    @location(4) world_position: vec4<f32>,
    @location(5) previous_world_position: vec4<f32>,
    @location(6) unclipped_depth: f32,
    @location(7) @interpolate(flat) instance_index: u32,
    @location(8) color: vec4<f32>,
#else
    @location(0) world_position: vec4<f32>,
    @location(1) world_normal: vec3<f32>,
    @location(2) uv: vec2<f32>,
    @location(3) uv_b: vec2<f32>,
    @location(4) world_tangent: vec4<f32>,
    @location(5) color: vec4<f32>,
    @location(6) @interpolate(flat) instance_index: u32,
#endif
    @location(10) @interpolate(flat) team_color: vec4<f32>,
    @location(11) @interpolate(flat) tag: u32,
}

// Each path has its own `Instance`, and says how that takes a vertex to the world in this frame and in the last.
#ifdef ON_GPU

// The `throng_` functions are the runtime's, and are appended to this file.
struct Instance {
    @location(8) number: u32,
}

fn skin(vertex: Vertex, instance: Instance) -> mat3x4<f32> {
    return throng_skin(instance.number, vertex.joints, vertex.weights);
}

fn previous_skin(vertex: Vertex, instance: Instance) -> mat3x4<f32> {
    return throng_previous_skin(instance.number, vertex.joints, vertex.weights);
}

fn user_data_of(instance: Instance) -> vec2<u32> {
    return throng_user_data(instance.number);
}

#else

struct Instance {
    @location(8) x: vec4<f32>,
    @location(9) y: vec4<f32>,
    @location(10) z: vec4<f32>,
    @location(11) previous_x: vec4<f32>,
    @location(12) previous_y: vec4<f32>,
    @location(13) previous_z: vec4<f32>,
    // The first row of its palette and of its previous one, and the game's two words.
    @location(14) words: vec4<u32>,
}

@group(2) @binding(1) var<storage, read> palettes: array<vec4<f32>>;

const RIGID = 0xffffffffu;

fn posed(vertex: Vertex, palette: u32, world: mat3x4<f32>) -> mat3x4<f32> {
    if palette == RIGID {
        return world;
    }
    var pose = mat3x4<f32>();
    for (var influence = 0; influence < 4; influence++) {
        let row = palette + 3u * vertex.joints[influence];
        pose += mat3x4<f32>(palettes[row], palettes[row + 1u], palettes[row + 2u]) * vertex.weights[influence];
    }
    return mat4x4<f32>(pose[0], pose[1], pose[2], vec4(0.0, 0.0, 0.0, 1.0)) * world;
}

fn skin(vertex: Vertex, instance: Instance) -> mat3x4<f32> {
    return posed(vertex, instance.words.x, mat3x4<f32>(instance.x, instance.y, instance.z));
}

fn previous_skin(vertex: Vertex, instance: Instance) -> mat3x4<f32> {
    return posed(vertex, instance.words.y, mat3x4<f32>(instance.previous_x, instance.previous_y, instance.previous_z));
}

fn user_data_of(instance: Instance) -> vec2<u32> {
    return instance.words.zw;
}

#endif

fn to_linear(color: vec4<f32>) -> vec4<f32> {
    return vec4(select(pow((color.rgb + 0.055) / 1.055, vec3(2.4)), color.rgb / 12.92, color.rgb <= vec3(0.04045)), color.a);
}

@vertex
fn vertex(vertex: Vertex, instance: Instance) -> Output {
    let to_world = skin(vertex, instance);
    let user_data = user_data_of(instance);

    var out: Output;
    out.world_position = vec4(vec4(vertex.position, 1.0) * to_world, 1.0);
    out.position = view.clip_from_world * out.world_position;
#ifdef UNCLIPPED_DEPTH_ORTHO_EMULATION
    out.unclipped_depth = out.position.z;
    out.position.z = min(out.position.z, 1.0);
#endif
#ifdef PREPASS_PIPELINE
#ifdef MOTION_VECTOR_PREPASS
    out.previous_world_position = vec4(vec4(vertex.position, 1.0) * previous_skin(vertex, instance), 1.0);
#endif
#endif

    // The cofactors turn a normal as the inverse transpose does, under uneven scale too.
    let x = to_world[0].xyz;
    let y = to_world[1].xyz;
    let z = to_world[2].xyz;
    let cofactors = mat3x3<f32>(cross(y, z), cross(z, x), cross(x, y));
    let handedness = select(1.0, -1.0, dot(x, cofactors[0]) < 0.0);
    out.world_normal = normalize(vertex.normal.xyz * cofactors) * handedness;
    let tangent = vec4(vertex.tangent.xyz, 0.0) * to_world;
    out.world_tangent = vec4(tangent * inverseSqrt(max(dot(tangent, tangent), 1e-30)), vertex.tangent.w * handedness);
    out.uv = vertex.uv;
    out.uv_b = vertex.uv_b;

    out.team_color = to_linear(unpack4x8unorm(user_data.x));
    out.tag = user_data.y;
    out.color = to_linear(vertex.color);
#ifdef TEAM_AT_MARKS
    out.color = vec4(out.color.rgb * select(vec3(1.0), out.team_color.rgb, vertex.color.a == 0.0), 1.0);
#endif
#ifdef TEAM_EVERYWHERE
    out.color *= vec4(out.team_color.rgb, 1.0);
#endif
    return out;
}
