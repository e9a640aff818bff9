// Lights Throng's draws. A matrix of Throng's is three rows, so it goes to the right of a vector.
//
// `draw_list.wgsl` or `gpu_crowd.wgsl` goes with this, and defines `Instance`, `to_world` and `team_colour`.

struct View {
    to_clip: mat4x4<f32>,
    from_clip: mat4x4<f32>,
    // From the world to the ground's pattern, in squares.
    to_ground: mat4x4<f32>,
    // The eye, and the distance at which the ground has faded away.
    eye: vec4<f32>,
}

struct Material {
    // The two rows of a texture's transform. Each ends in the number of its set of coordinates.
    base_colour_rows: mat2x4<f32>,
    normal_rows: mat2x4<f32>,
    // Actor XML's colour. The material's own is in the vertices.
    colour: vec3<f32>,
    alpha: u32,
    cutoff: f32,
    // 0 if there is no normal map.
    normal_scale: f32,
    is_double_sided: u32,
    is_unlit: u32,
}

@group(0) @binding(0) var<uniform> view: View;
@group(1) @binding(0) var<uniform> material: Material;
@group(1) @binding(1) var base_colour: texture_2d<f32>;
@group(1) @binding(2) var base_colour_sampler: sampler;
@group(1) @binding(3) var normal_map: texture_2d<f32>;
@group(1) @binding(4) var normal_sampler: sampler;

// What the base colour's alpha means, apart from 0 for nothing.
const MASK = 1u;
const BLEND = 2u;
const TEAM = 3u;
const COLOUR = 4u;

const SUN = vec3(0.28, 0.8, 0.53);
const SKY = vec3(0.17, 0.19, 0.23);

struct Vertex {
    @location(0) position: vec3<f32>,
    @location(1) normal: vec3<f32>,
    @location(2) uv: vec2<f32>,
    @location(3) joints: vec4<u32>,
    @location(4) weights: vec4<f32>,
    @location(5) colour: vec4<f32>,
    @location(6) tangent: vec4<f32>,
    @location(7) uv1: vec2<f32>,
}

struct Surface {
    @builtin(position) clip: vec4<f32>,
    @location(0) world: vec3<f32>,
    @location(1) normal: vec3<f32>,
    @location(2) tangent: vec4<f32>,
    // In the base colour's image, and in the normal map.
    @location(3) uv: vec4<f32>,
    @location(4) colour: vec4<f32>,
    // What tints the texture where its alpha is 0.
    @location(5) @interpolate(flat) under: vec3<f32>,
    // −1 if its matrices mirror it, which turns its triangles' winding round; otherwise 1.
    @location(6) @interpolate(flat) handedness: f32,
}

fn image_place(vertex: Vertex, transform: mat2x4<f32>) -> vec2<f32> {
    return vec4(select(vertex.uv, vertex.uv1, transform[0].w > 0.0), 1.0, 0.0) * transform;
}

fn volume(matrix: mat3x4<f32>) -> f32 {
    return dot(cross(matrix[0].xyz, matrix[1].xyz), matrix[2].xyz);
}

fn surface(vertex: Vertex, instance: Instance) -> Surface {
    let world = to_world(vertex, instance);
    let team = team_colour(instance);
    var out: Surface;
    out.world = vec4(vertex.position, 1.0) * world;
    out.normal = vec4(vertex.normal, 0.0) * world;
    out.handedness = select(1.0, -1.0, volume(world) < 0.0);
    out.tangent = vec4(vec4(vertex.tangent.xyz, 0.0) * world, vertex.tangent.w * out.handedness);
    out.clip = view.to_clip * vec4(out.world, 1.0);
    out.uv = vec4(image_place(vertex, material.base_colour_rows), image_place(vertex, material.normal_rows));
    out.colour = vertex.colour;
    // Where alpha has no other use, a vertex with none takes its team's colour.
    if material.alpha != MASK && material.alpha != BLEND {
        out.colour = vec4(vertex.colour.rgb * select(vec3(1.0), team, vertex.colour.a == 0.0), 1.0);
    }
    out.under = select(vec3(1.0), team, material.alpha == TEAM);
    if material.alpha == COLOUR {
        out.under = material.colour;
    } else {
        out.colour *= vec4(material.colour, 1.0);
    }
    return out;
}

// The surface's colour, and how much it covers of what is behind it.
fn paint(in: Surface) -> vec4<f32> {
    let texel = textureSample(base_colour, base_colour_sampler, in.uv.xy);
    let alpha = in.colour.a * texel.a;
    let is_hole = material.alpha == MASK && alpha < material.cutoff;
    let cover = select(select(1.0, 0.0, is_hole), alpha, material.alpha == BLEND);
    return vec4(in.colour.rgb * texel.rgb * mix(in.under, vec3(1.0), texel.a), cover);
}

// The normal of the side that is seen.
fn shading_normal(in: Surface) -> vec3<f32> {
    let face = normalize(cross(dpdx(in.world), dpdy(in.world)));
    let towards_eye = face * sign(dot(face, view.eye.xyz - in.world));
    var bump = vec3(0.0, 0.0, 1.0);
    if material.normal_scale != 0.0 {
        bump = textureSample(normal_map, normal_sampler, in.uv.zw).xyz * 2.0 - 1.0;
    }
    if dot(in.normal, in.normal) == 0.0 {
        return towards_eye;
    }
    var normal = normalize(in.normal);
    if material.normal_scale != 0.0 && dot(in.tangent.xyz, in.tangent.xyz) > 0.0 {
        let tangent = normalize(in.tangent.xyz);
        let across = tangent * bump.x + cross(normal, tangent) * in.tangent.w * bump.y;
        normal = normalize(across * material.normal_scale + normal * bump.z);
    }
    return normal * select(1.0, -1.0, dot(in.normal, towards_eye) < 0.0);
}

@vertex
fn model_vertex(vertex: Vertex, instance: Instance) -> Surface {
    return surface(vertex, instance);
}

@fragment
fn model_fragment(in: Surface, @builtin(front_facing) is_anticlockwise: bool) -> @location(0) vec4<f32> {
    let colour = paint(in);
    let normal = shading_normal(in);
    // Culling here lets mirrored instances share a call with the others. An engine would give them a pipeline of their own.
    let is_back = is_anticlockwise != (in.handedness > 0.0);
    if colour.a == 0.0 || (is_back && material.is_double_sided == 0u) {
        discard;
    }
    let from_eye = max(dot(normal, normalize(view.eye.xyz - in.world)), 0.0);
    let light = 0.2 + 0.1 * normal.y + 0.45 * from_eye + vec3(0.68, 0.64, 0.56) * max(dot(normal, SUN), 0.0);
    // Colours are sRGB throughout, so the light is brought to them.
    return vec4(colour.rgb * select(pow(light, vec3(1.0 / 2.2)), vec3(1.0), material.is_unlit != 0u), colour.a);
}

@vertex
fn shadow_vertex(vertex: Vertex, instance: Instance) -> Surface {
    var out = surface(vertex, instance);
    out.world = vec3(out.world.x, 0.0, out.world.z) - vec3(SUN.x, 0.0, SUN.z) * max(out.world.y, 0.0) / SUN.y;
    out.clip = view.to_clip * vec4(out.world, 1.0);
    return out;
}

@fragment
fn shadow_fragment(in: Surface) -> @location(0) vec4<f32> {
    if paint(in).a < 0.5 {
        discard;
    }
    return vec4(0.0, 0.0, 0.0, 0.3);
}

struct Screen {
    @builtin(position) clip: vec4<f32>,
    @location(0) place: vec2<f32>,
}

@vertex
fn ground_vertex(@builtin(vertex_index) corner: u32) -> Screen {
    let place = vec2(f32(corner & 1u), f32(corner >> 1u)) * 4.0 - 1.0;
    return Screen(vec4(place, 0.0, 1.0), place);
}

@fragment
fn ground_fragment(in: Screen) -> @location(0) vec4<f32> {
    let ahead = view.from_clip * vec4(in.place, 0.99, 1.0);
    let ray = normalize(ahead.xyz / ahead.w - view.eye.xyz);
    let far = -view.eye.y / ray.y;
    let square = (view.to_ground * vec4(view.eye.xyz + ray * far, 1.0)).xz;
    let width = fwidth(square);
    let line = 1.0 - min(abs(fract(square - 0.5) - 0.5) / width, vec2(1.0));
    let drawn = max(line.x, line.y) * saturate(1.0 - 4.0 * max(width.x, width.y));
    let ground = mix(SKY, mix(vec3(0.36, 0.39, 0.4), vec3(0.52, 0.55, 0.56), drawn), 1.0 - smoothstep(0.2, 1.0, far / view.eye.w));
    return vec4(select(SKY, ground, far > 0.0 && far < view.eye.w), 1.0);
}
