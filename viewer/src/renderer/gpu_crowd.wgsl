
// Skins the instances of a `gpu::Scene`, with the functions of `gpu::VERTEX_WGSL`.

const THRONG_GROUP = 2;

struct Instance {
    @location(8) number: u32,
}

fn to_world(vertex: Vertex, instance: Instance) -> mat3x4<f32> {
    return throng_skin(instance.number, vertex.joints, vertex.weights);
}

fn team_colour(instance: Instance) -> vec3<f32> {
    return unpack4x8unorm(throng_user_data(instance.number).x).rgb;
}
