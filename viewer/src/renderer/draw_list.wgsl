
// Skins the instances of `Span::draw`.

// Throng's palettes, just as `draw` wrote them.
@group(0) @binding(1) var<storage, read> rows: array<vec4<f32>>;

const RIGID = 0xffffffffu;

struct Instance {
    @location(8) x: vec4<f32>,
    @location(9) y: vec4<f32>,
    @location(10) z: vec4<f32>,
    // Its palette's first row.
    @location(11) palette: u32,
    @location(12) team: vec4<f32>,
}

fn to_world(vertex: Vertex, instance: Instance) -> mat3x4<f32> {
    let world = mat3x4<f32>(instance.x, instance.y, instance.z);
    if instance.palette == RIGID {
        return world;
    }
    var sum = mat3x4<f32>();
    for (var influence = 0; influence < 4; influence++) {
        let at = instance.palette + 3u * vertex.joints[influence];
        sum += mat3x4<f32>(rows[at], rows[at + 1u], rows[at + 2u]) * vertex.weights[influence];
    }
    return mat4x4<f32>(sum[0], sum[1], sum[2], vec4(0.0, 0.0, 0.0, 1.0)) * world;
}

fn team_colour(instance: Instance) -> vec3<f32> {
    return instance.team.rgb;
}
