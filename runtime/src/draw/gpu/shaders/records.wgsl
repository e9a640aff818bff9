
// Reads the records and placings of a `gpu::Scene`. `record.rs` and `placing.rs` describe them.

struct ThrongCamera {
    planes: array<vec4<f32>, 6>,
    // The last row of its matrix, which gives a point's depth.
    depth: vec4<f32>,
    // How many pixels a length of 1 covers at a depth of 1.
    focal_length: f32,
    pixels_of_error: f32,
    // The one level that it draws, or THRONG_NONE to go by the error.
    level: u32,
    // The size of the smallest prop that it draws.
    smallest_pixels: f32,
}

struct ThrongFrame {
    // The crowd's time in this frame and in the last, in microseconds, with the low word first.
    time: vec2<u32>,
    previous_time: vec2<u32>,
    // How far those times are on the way from the older placings to the newer.
    share: f32,
    previous_share: f32,
    // Where those start in `throng_actors`.
    older: u32,
    newer: u32,
    actor_count: u32,
    camera_count: u32,
    bucket_count: u32,
    batch_count: u32,
    // Where the buckets start in the table. The batches follow them.
    buckets: u32,
    instance_room: u32,
    patch_count: u32,
    // Where the patches start in `rows`. Their addresses follow them.
    patches: u32,
    cameras: array<ThrongCamera, 8>,
    rows: array<vec4<u32>>,
}

// How many rows of 16 bytes one buffer of records holds, and how many texels the table can.
const THRONG_PAGE_ROWS = 0x800000u;
const THRONG_TABLE_TEXELS = 0x1000000u;
const THRONG_NO_BUCKET = 0x3ffffu;

// The record that `throng_open` has found, and its first two rows.
var<private> throng_record: u32;
var<private> throng_start: vec4<u32>;
var<private> throng_body: vec4<u32>;
// The time that is being drawn, counted from that record's start. It is signed.
var<private> throng_elapsed: vec2<u32>;

fn throng_row(at: u32) -> vec4<u32> {
    if at < THRONG_PAGE_ROWS {
        return throng_records_a[at];
    }
    if at < 2u * THRONG_PAGE_ROWS {
        return throng_records_b[at - THRONG_PAGE_ROWS];
    }
    return throng_records_c[at - 2u * THRONG_PAGE_ROWS];
}

fn throng_texel(index: u32) -> vec2<u32> {
    return throng_table[index];
}

// The matrix at a piece's point. One that is the game's own is not in the table, but in the open record.
fn throng_offset(point: u32) -> mat3x4<f32> {
    if point < THRONG_TABLE_TEXELS {
        return throng_matrix(point);
    }
    let at = throng_record + point - THRONG_TABLE_TEXELS;
    return mat3x4<f32>(
        bitcast<vec4<f32>>(throng_row(at)),
        bitcast<vec4<f32>>(throng_row(at + 1u)),
        bitcast<vec4<f32>>(throng_row(at + 2u)),
    );
}

fn throng_difference(later: vec2<u32>, earlier: vec2<u32>) -> vec2<u32> {
    return later - earlier - vec2(0u, u32(later.x < earlier.x));
}

fn throng_is_negative(number: vec2<u32>) -> bool {
    return number.y >= 0x80000000u;
}

// Finds an actor's record for this frame's time. False if it has none.
fn throng_open(actor: u32) -> bool {
    throng_record = throng_actors[actor].x;
    while throng_record != THRONG_NONE {
        throng_start = throng_row(throng_record);
        throng_elapsed = throng_difference(throng_frame.time, throng_start.xy);
        if !throng_is_negative(throng_elapsed) {
            throng_body = throng_row(throng_record + 1u);
            return true;
        }
        throng_record = throng_start.z;
    }
    return false;
}

// The high word of a product.
fn throng_carry(a: u32, b: u32) -> u32 {
    let low = vec2(a, b) & vec2(65535u);
    let high = vec2(a, b) >> vec2(16u);
    let first = high.x * low.y + (low.x * low.y >> 16u);
    let second = low.x * high.y + (first & 65535u);
    return high.x * high.y + (first >> 16u) + (second >> 16u);
}

// A clock's phase, where a cycle is 2³². All of it is in integers, so it is as true after a week as after a second.
fn throng_phase(clock: vec4<u32>, elapsed: vec2<u32>) -> u32 {
    return clock.y + throng_carry(clock.z, elapsed.x) + clock.z * elapsed.y + clock.w * elapsed.x;
}

// Last frame's time can be before the record's start, to which a clip that plays once must not be followed back.
fn throng_layer_phase(layer: vec4<u32>) -> u32 {
    let waits = (layer.x & 0x40000000u) != 0u && throng_is_negative(throng_elapsed);
    return select(throng_phase(layer, throng_elapsed), layer.y, waits) & 0xffffff00u;
}

// The `pose` of a `ThrongInstance`.
fn throng_pose(motion: u32, skin: u32) -> vec4<u32> {
    let first = throng_row(motion);
    var pose = vec4(first.x & 0xfffffu, 0u, throng_layer_phase(first), 0u);
    if first.x >= 0x80000000u {
        let second = throng_row(motion + 1u);
        let fade = bitcast<vec4<f32>>(throng_row(motion + 2u));
        let elapsed = f32(throng_elapsed.x) + f32(throng_elapsed.y) * 4294967296.0;
        let faded = select(min(elapsed * fade.w, 1.0), 0.0, throng_is_negative(throng_elapsed));
        let total = mix(1.0, fade.z, faded);
        let share = u32(saturate(mix(fade.x, fade.y, faded) / total) * 65535.0 + 0.5);
        pose = vec4(pose.x, second.x & 0xfffffu, pose.z | (share & 255u), throng_layer_phase(second) | (share >> 8u));
    }
    return pose | vec4(skin << 20u, skin >> 12u << 20u, 0u, 0u);
}

fn throng_piece(index: u32) -> vec4<u32> {
    return throng_row(throng_record + 2u + index);
}

// One piece of the open record.
fn throng_instance(index: u32) -> ThrongInstance {
    let piece = throng_piece(index);
    var pose = vec4(THRONG_NONE);
    if (piece.z & 65535u) != 0u {
        pose = throng_pose(throng_record + (piece.z & 65535u), piece.w & 0xfffffu);
    }
    let point = piece.y & 0x3ffffffu;
    let joint = select(piece.w >> 20u, 65535u, piece.w >> 20u == 4095u);
    let seat = (joint << 16u) | ((piece.x >> 18u) & 8191u);
    return ThrongInstance(pose, 0u, 0u, select(point, THRONG_NONE, point == 0u), seat);
}

// Whether the game's last list had the actor with that place and generation.
fn throng_is_placed(actor: u32, generation: u32) -> bool {
    let mark = throng_actors[throng_frame.newer + 3u * actor].w;
    return mark != 0u && mark >> 8u == (generation & 0xffffffu);
}

fn throng_turn(words: vec2<u32>) -> vec4<f32> {
    return vec4<f32>(bitcast<vec4<i32>>(words.xxyy << vec4(16u, 0u, 16u, 0u)) >> vec4(16u));
}

// From the space of the open record to the game's, at a share of the way from the older placing to the newer.
fn throng_world(actor: u32, share: f32) -> mat3x4<f32> {
    let carrier = select(actor, throng_body.y, throng_is_placed(throng_body.y, throng_body.w));
    let newer = throng_frame.newer + 3u * carrier;
    var older = throng_frame.older + 3u * carrier;
    if throng_actors[older].w != throng_actors[newer].w {
        older = newer;
    }
    let origin = mix(bitcast<vec3<f32>>(throng_actors[older].xyz), bitcast<vec3<f32>>(throng_actors[newer].xyz), share);
    let early = throng_actors[older + 1u];
    let late = throng_actors[newer + 1u];
    let a = throng_turn(early.xy);
    let b = throng_turn(late.xy);
    let q = normalize(mix(a * select(1.0, -1.0, dot(a, b) < 0.0), b, share));
    let scales = mix(bitcast<vec2<f32>>(early.zw), bitcast<vec2<f32>>(late.zw), share);
    let rest = mix(bitcast<vec4<f32>>(throng_actors[older + 2u]), bitcast<vec4<f32>>(throng_actors[newer + 2u]), share);
    let x = vec3(1.0 - 2.0 * (q.y * q.y + q.z * q.z), 2.0 * (q.x * q.y + q.z * q.w), 2.0 * (q.x * q.z - q.y * q.w));
    let y = vec3(2.0 * (q.x * q.y - q.z * q.w), 1.0 - 2.0 * (q.x * q.x + q.z * q.z), 2.0 * (q.y * q.z + q.x * q.w));
    let z = cross(x, y);
    return transpose(mat4x3<f32>(x * scales.x, x * rest.y + y * scales.y, x * rest.z + y * rest.w + z * rest.x, origin));
}
