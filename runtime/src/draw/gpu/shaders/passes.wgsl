
// The compute passes of a `gpu::Scene`: from its records to an indirect draw for each batch and camera.
//
// A bucket is one level of a mesh with one appearance, and has a batch for each of its parts. `throng_cull` runs twice. The
// first time it counts each bucket's instances, and once `throng_allot` has given each bucket its room, it lists them.

struct ThrongDraws {
    // How many instances have been given room.
    allotted: atomic<u32>,
    // 0 while instances are counted, and 1 while they are listed.
    is_listing: u32,
    // A counter for each camera and bucket, and then five words for each camera and batch.
    words: array<atomic<u32>>,
}

@group(0) @binding(0) var<storage, read> throng_table: array<vec2<u32>>;
@group(0) @binding(1) var<storage, read> throng_frame: ThrongFrame;
@group(0) @binding(2) var<storage, read_write> throng_records_a: array<vec4<u32>>;
@group(0) @binding(3) var<storage, read_write> throng_records_b: array<vec4<u32>>;
@group(0) @binding(4) var<storage, read_write> throng_records_c: array<vec4<u32>>;
@group(0) @binding(5) var<storage, read_write> throng_actors: array<vec4<u32>>;
@group(0) @binding(6) var<storage, read_write> throng_draws: ThrongDraws;
@group(0) @binding(7) var<storage, read_write> throng_instances: array<u32>;

// Clears the counters, and copies the rows that have changed to their places.
@compute @workgroup_size(64)
fn throng_prepare(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x == 0u {
        atomicStore(&throng_draws.allotted, 0u);
        throng_draws.is_listing = 0u;
    }
    if id.x < throng_frame.camera_count * throng_frame.bucket_count {
        atomicStore(&throng_draws.words[id.x], 0u);
    }
    if id.x < throng_frame.patch_count {
        let row = throng_frame.rows[throng_frame.patches + id.x];
        let addresses = throng_frame.rows[throng_frame.patches + throng_frame.patch_count + id.x / 4u];
        let page = addresses[id.x % 4u] / THRONG_PAGE_ROWS;
        let at = addresses[id.x % 4u] % THRONG_PAGE_ROWS;
        if page == 0u {
            throng_records_a[at] = row;
        } else if page == 1u {
            throng_records_b[at] = row;
        } else if page == 2u {
            throng_records_c[at] = row;
        } else {
            throng_actors[at] = row;
        }
    }
}

// Whether ammunition lets a piece be shown: the phase of each gate above it must lie in that gate's window.
fn throng_is_shown(piece: vec4<u32>) -> bool {
    var gate = piece.z >> 16u;
    while gate != 0u {
        let clock = throng_row(throng_record + gate);
        if throng_phase(clock, throng_elapsed) >= clock.x {
            return false;
        }
        gate = throng_row(throng_record + gate + 1u).x;
    }
    return true;
}

fn throng_sees(camera: u32, centre: vec4<f32>, radius: f32) -> bool {
    for (var side = 0; side < 6; side++) {
        let plane = throng_frame.cameras[camera].planes[side];
        if dot(plane, centre) < -radius * length(plane.xyz) {
            return false;
        }
    }
    return true;
}

// The bucket of a piece, given the length in its actor's units that a pixel covers. THRONG_NO_BUCKET if it is not drawn.
fn throng_bucket(camera: u32, piece: vec4<u32>, actor_pixel: f32) -> u32 {
    var bucket = piece.x & THRONG_NO_BUCKET;
    if bucket == THRONG_NO_BUCKET {
        return bucket;
    }
    let pixel = actor_pixel * exp2((32.0 - f32(piece.y >> 26u)) / 3.0);
    let size = bitcast<f32>(throng_table[throng_frame.buckets + 2u * bucket].y);
    let is_prop = piece.x >= 0x80000000u;
    if (is_prop && size < pixel * throng_frame.cameras[camera].smallest_pixels) || !throng_is_shown(piece) {
        return THRONG_NO_BUCKET;
    }
    let fixed_level = throng_frame.cameras[camera].level;
    for (var level = 0u; level < fixed_level; level++) {
        let at = throng_frame.buckets + 2u * bucket;
        let is_coarsest = throng_table[at + 1u].y >= 0x80000000u;
        if is_coarsest {
            break;
        }
        let next_error = bitcast<f32>(throng_table[at + 2u].x);
        if fixed_level == THRONG_NONE && next_error > pixel * throng_frame.cameras[camera].pixels_of_error {
            break;
        }
        bucket++;
    }
    return bucket;
}

@compute @workgroup_size(64)
fn throng_cull(@builtin(global_invocation_id) id: vec3<u32>) {
    let actor = id.x;
    if actor >= throng_frame.actor_count {
        return;
    }
    if !throng_open(actor) {
        return;
    }
    if !throng_is_placed(actor, throng_start.w) {
        return;
    }
    let columns = transpose(throng_world(actor, throng_frame.share));
    let scale = max(length(columns[0]), max(length(columns[1]), length(columns[2])));
    let centre = vec4(columns[3], 1.0);
    let radius = bitcast<f32>(throng_body.x) * scale;
    // What a record lacks, such as a ragdoll, can take an actor out of its record's ball.
    let entry = throng_actors[actor].y;
    var may_be_anywhere = false;
    if entry != THRONG_NONE {
        may_be_anywhere = throng_frame.rows[entry + 3u].w != 0u;
    }
    for (var camera = 0u; camera < throng_frame.camera_count; camera++) {
        if !may_be_anywhere && !throng_sees(camera, centre, radius) {
            continue;
        }
        let depth = throng_frame.cameras[camera].depth;
        let nearest = max(abs(dot(depth, centre)) - radius * length(depth.xyz), 0.0);
        let pixel = nearest / throng_frame.cameras[camera].focal_length / max(scale, 1e-20);
        for (var model = 0u; model < (throng_body.z & 65535u); model++) {
            let bucket = throng_bucket(camera, throng_piece((throng_body.z >> 16u) + model), pixel);
            if bucket != THRONG_NO_BUCKET {
                let place = atomicAdd(&throng_draws.words[camera * throng_frame.bucket_count + bucket], 1u);
                if throng_draws.is_listing != 0u && place < throng_frame.instance_room {
                    throng_instances[place] = (actor << 12u) | model;
                }
            }
        }
    }
}

// Gives one camera's bucket its room among the instances, and writes the indirect draws of its batches.
@compute @workgroup_size(64)
fn throng_allot(@builtin(global_invocation_id) id: vec3<u32>) {
    let counters = throng_frame.camera_count * throng_frame.bucket_count;
    if id.x >= counters {
        return;
    }
    if id.x == 0u {
        throng_draws.is_listing = 1u;
    }
    let wanted = atomicLoad(&throng_draws.words[id.x]);
    let first = min(atomicAdd(&throng_draws.allotted, wanted), throng_frame.instance_room);
    atomicStore(&throng_draws.words[id.x], first);
    let camera = id.x / throng_frame.bucket_count;
    let batches = throng_table[throng_frame.buckets + 2u * (id.x % throng_frame.bucket_count) + 1u];
    for (var batch = batches.x; batch < batches.x + (batches.y & 0x7fffffffu); batch++) {
        let corners = throng_table[throng_frame.buckets + 2u * throng_frame.bucket_count + batch];
        let at = counters + 5u * (camera * throng_frame.batch_count + batch);
        atomicStore(&throng_draws.words[at], corners.y);
        atomicStore(&throng_draws.words[at + 1u], min(wanted, throng_frame.instance_room - first));
        atomicStore(&throng_draws.words[at + 2u], corners.x);
        atomicStore(&throng_draws.words[at + 3u], 0u);
        atomicStore(&throng_draws.words[at + 4u], first);
    }
}
