// Skins and lights Throng's draws. A matrix of Throng's is three rows, so it goes to the right of a vector.

struct View {
    to_clip: mat4x4<f32>,
    from_clip: mat4x4<f32>,
    // From the world to the ground's pattern, in squares.
    to_ground: mat4x4<f32>,
    // The eye, and the distance at which the ground has faded away.
    eye: vec4<f32>,
}

@group(0) @binding(0) var<uniform> view: View;
// Throng's palettes, just as `evaluate` wrote them.
@group(0) @binding(1) var<storage, read> rows: array<vec4<f32>>;
@group(0) @binding(2) var smooth_repeat: sampler;
@group(1) @binding(0) var base_colour: texture_2d<f32>;

const SUN = vec3(0.28, 0.8, 0.53);
const SKY = vec3(0.17, 0.19, 0.23);
const RIGID = 0xffffffffu;

struct Vertex {
    @location(0) position: vec3<f32>,
    @location(1) normal: vec3<f32>,
    @location(2) uv: vec2<f32>,
    @location(3) joints: vec4<u32>,
    @location(4) weights: vec4<f32>,
    @location(5) colour: vec4<f32>,
}

struct Instance {
    @location(6) x: vec4<f32>,
    @location(7) y: vec4<f32>,
    @location(8) z: vec4<f32>,
    // Its palette's first row, and what its texture's alpha means.
    @location(9) palette_and_alpha: vec2<u32>,
    @location(10) team: vec4<f32>,
    @location(11) colour: vec4<f32>,
}

struct Surface {
    @builtin(position) clip: vec4<f32>,
    @location(0) world: vec3<f32>,
    @location(1) normal: vec3<f32>,
    @location(2) uv: vec2<f32>,
    @location(3) colour: vec3<f32>,
    // What shows where the texture's alpha is 0, and below which alpha nothing does.
    @location(4) @interpolate(flat) under: vec4<f32>,
}

fn skin(vertex: Vertex, palette: u32) -> mat3x4<f32> {
    if palette == RIGID {
        return mat3x4<f32>(1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0);
    }
    var sum = mat3x4<f32>();
    for (var influence = 0; influence < 4; influence++) {
        let at = palette + 3u * vertex.joints[influence];
        sum += mat3x4<f32>(rows[at], rows[at + 1u], rows[at + 2u]) * vertex.weights[influence];
    }
    return sum;
}

fn surface(vertex: Vertex, instance: Instance) -> Surface {
    let skinned = skin(vertex, instance.palette_and_alpha.x);
    let world = mat3x4<f32>(instance.x, instance.y, instance.z);
    var out: Surface;
    out.world = vec4(vec4(vertex.position, 1.0) * skinned, 1.0) * world;
    out.normal = vec4(vec4(vertex.normal, 0.0) * skinned, 0.0) * world;
    out.clip = view.to_clip * vec4(out.world, 1.0);
    out.uv = vertex.uv;
    out.colour = vertex.colour.rgb * select(vec3(1.0), instance.team.rgb, vertex.colour.a == 0.0);
    out.under = vec4(1.0, 1.0, 1.0, 0.0);
    switch instance.palette_and_alpha.y {
        case 1u: { out.under.a = 0.5; }
        case 2u: { out.under = vec4(instance.team.rgb, 0.0); }
        case 3u: { out.under = vec4(instance.colour.rgb, 0.0); }
        default: { out.colour *= instance.colour.rgb; }
    }
    return out;
}

@vertex
fn model_vertex(vertex: Vertex, instance: Instance) -> Surface {
    return surface(vertex, instance);
}

@fragment
fn model_fragment(in: Surface) -> @location(0) vec4<f32> {
    let texel = textureSample(base_colour, smooth_repeat, in.uv);
    let face = normalize(cross(dpdx(in.world), dpdy(in.world)));
    if texel.a < in.under.a {
        discard;
    }
    // Both sides are lit, since capes and leaves have only one.
    let towards_eye = face * sign(dot(face, view.eye.xyz - in.world));
    var normal = towards_eye;
    if dot(in.normal, in.normal) > 0.0 {
        normal = normalize(in.normal) * select(1.0, -1.0, dot(in.normal, towards_eye) < 0.0);
    }
    let from_eye = max(dot(normal, normalize(view.eye.xyz - in.world)), 0.0);
    let light = 0.2 + 0.1 * normal.y + 0.45 * from_eye + vec3(0.68, 0.64, 0.56) * max(dot(normal, SUN), 0.0);
    // Colours are sRGB throughout, so the light is brought to them.
    return vec4(in.colour * texel.rgb * mix(in.under.rgb, vec3(1.0), texel.a) * pow(light, vec3(1.0 / 2.2)), 1.0);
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
    if textureSample(base_colour, smooth_repeat, in.uv).a < in.under.a {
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
