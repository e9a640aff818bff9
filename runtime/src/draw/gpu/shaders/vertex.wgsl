
// Skins the instances of a `gpu::Scene`. The shader that takes this in says where it has bound the buffers:
//
//     const THRONG_GROUP = 0;

@group(THRONG_GROUP) @binding(0) var<storage, read> throng_table: array<vec2<u32>>;
@group(THRONG_GROUP) @binding(1) var<storage, read> throng_frame: ThrongFrame;
@group(THRONG_GROUP) @binding(2) var<storage, read> throng_records_a: array<vec4<u32>>;
@group(THRONG_GROUP) @binding(3) var<storage, read> throng_records_b: array<vec4<u32>>;
@group(THRONG_GROUP) @binding(4) var<storage, read> throng_records_c: array<vec4<u32>>;
@group(THRONG_GROUP) @binding(5) var<storage, read> throng_actors: array<vec4<u32>>;

// The index of an instance's actor.
fn throng_actor(instance: u32) -> u32 {
    return instance >> 12u;
}

// Which of that actor's models it is.
fn throng_model(instance: u32) -> u32 {
    return instance & 4095u;
}

// The game's two words for that actor.
fn throng_user_data(instance: u32) -> vec2<u32> {
    return throng_actors[throng_actor(instance)].zw;
}

fn throng_near_matrix(at: u32) -> mat3x4<f32> {
    return mat3x4<f32>(
        bitcast<vec4<f32>>(throng_frame.rows[at]),
        bitcast<vec4<f32>>(throng_frame.rows[at + 1u]),
        bitcast<vec4<f32>>(throng_frame.rows[at + 2u]),
    );
}

// From a vertex of a model that the CPU has posed to the game's space.
fn throng_near_skin(entry: u32, joints: vec4<u32>, weights: vec4<f32>) -> mat3x4<f32> {
    let palette = throng_frame.rows[entry + 3u].x;
    if palette == THRONG_NONE {
        return throng_near_matrix(entry);
    }
    var skin = throng_near_matrix(palette + 3u * joints.x) * weights.x;
    for (var influence = 1; influence < 4; influence++) {
        skin += throng_near_matrix(palette + 3u * joints[influence]) * weights[influence];
    }
    return throng_product(throng_near_matrix(entry), skin);
}

fn throng_skin_at(instance: u32, joints: vec4<u32>, weights: vec4<f32>, is_previous: bool) -> mat3x4<f32> {
    let actor = throng_actor(instance);
    var entry = throng_actors[actor].y;
    if entry != THRONG_NONE {
        entry += 4u * throng_model(instance);
        if is_previous {
            entry = throng_frame.rows[entry + 3u].y;
        }
    }
    // How much of the pose is the CPU's. It is between 0 and 1 while an actor crosses from one way to the other.
    var posed = 0.0;
    var skin = throng_identity() * 0.0;
    if entry != THRONG_NONE {
        posed = bitcast<f32>(throng_frame.rows[entry + 3u].z);
        skin = throng_near_skin(entry, joints, weights) * posed;
    }
    if posed < 1.0 {
        if throng_open(actor) {
            if is_previous {
                throng_elapsed = throng_difference(throng_frame.previous_time, throng_start.xy);
            }
            let world = throng_world(actor, select(throng_frame.share, throng_frame.previous_share, is_previous));
            let own = throng_vertex((throng_body.z >> 16u) + throng_model(instance), joints, weights);
            skin += throng_product(world, own) * (1.0 - posed);
        }
    }
    return skin;
}

// From a vertex of an instance's mesh, skinned or rigid, to the game's space.
fn throng_skin(instance: u32, joints: vec4<u32>, weights: vec4<f32>) -> mat3x4<f32> {
    return throng_skin_at(instance, joints, weights, false);
}

// The same in the last frame.
fn throng_previous_skin(instance: u32, joints: vec4<u32>, weights: vec4<f32>) -> mat3x4<f32> {
    return throng_skin_at(instance, joints, weights, true);
}
