//! The WGSL for instances that are prepared in each frame, against vertices skinned on the CPU.

use crate::user::GPU;
use std::sync::LazyLock;
use throng::gpu::{self, Instances};
use throng::ultraviolet::Vec3;
use throng::*;
use throng_sandbox::army;
use wgpu::BufferUsages;

const BOUND_MM: f32 = 6.0;
const WIDTH: usize = 1024;

static BANK: LazyLock<Bank> = LazyLock::new(|| {
    let baker = throng_baker::Baker::new().input_files("", army::files()).unit("units/archer").unit("units/rider");
    Bank::from_bytes(baker.finished_palettes_mm(BOUND_MM.into()).bake().unwrap().bytes()).unwrap()
});

const FROM_BUFFER: &str = "
    @group(0) @binding(0) var<storage, read> table: array<vec2<u32>>;
    fn throng_texel(index: u32) -> vec2<u32> { return table[index]; }";
const FROM_TEXTURE: &str = "
    @group(0) @binding(0) var table: texture_2d<u32>;
    fn throng_texel(index: u32) -> vec2<u32> { return textureLoad(table, vec2(index % 1024u, index / 1024u), 0).xy; }";
const SKIN: &str = "
    struct Vertex { position: vec3<f32>, instance: u32, joints: vec4<u32>, weights: vec4<f32> }
    @group(0) @binding(1) var<storage, read> instances: array<ThrongInstance>;
    @group(0) @binding(2) var<storage, read_write> vertices: array<Vertex>;
    fn throng_instance(index: u32) -> ThrongInstance { return instances[index]; }
    @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3<u32>) {
        let own = vertices[id.x];
        vertices[id.x].position = vec4(own.position, 1.0) * throng_vertex(own.instance, own.joints, own.weights);
    }";

/// Every vertex of some actors, skinned by the WGSL with the table read in one of the two ways.
fn on_gpu(span: &Span, time: Time, actors: &[ActorId], reader: &str) -> Vec<Vec3> {
    let (mut instances, mut table) = (Instances::new(), gpu::table(&BANK).unwrap());
    span.prepare_instances(time, actors, &mut instances).unwrap();
    assert_eq!(instances.left_out(), [0usize; 0]);
    let vertices: Vec<[[u32; 4]; 3]> = Vec::from_iter((0..).zip(instances.iter()).flat_map(|(place, instance)| {
        BANK.meshes().nth(instance.mesh().unwrap()).unwrap().vertices().map(move |vertex| {
            let [x, y, z] = vertex.position.map(f32::to_bits);
            [[x, y, z, place], vertex.joints.map(u32::from), vertex.weights.map(f32::to_bits)]
        })
    }));
    let pipeline = GPU.compute_pipeline(&GPU.shader(&[gpu::WGSL, reader, SKIN].concat()), "main", &[]);
    table.resize(table.len().next_multiple_of(WIDTH), [0; 2]);
    let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
    let texture =
        GPU.texture([WIDTH as u32, (table.len() / WIDTH) as u32], wgpu::TextureFormat::Rg32Uint, [1, 1], usage);
    let rows = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(8 * WIDTH as u32), ..Default::default() };
    GPU.queue.write_texture(texture.as_image_copy(), bytemuck::cast_slice(&table), rows, texture.size());
    let (texture, buffer) = (texture.create_view(&Default::default()), GPU.filled(&table, BufferUsages::STORAGE));
    let table =
        if reader == FROM_BUFFER { buffer.as_entire_binding() } else { wgpu::BindingResource::TextureView(&texture) };
    let instances = GPU.filled(instances.as_bytes(), BufferUsages::STORAGE);
    let output = GPU.filled(&vertices, BufferUsages::STORAGE | BufferUsages::COPY_SRC);
    let group = GPU
        .bind(&pipeline.get_bind_group_layout(0), [table, instances.as_entire_binding(), output.as_entire_binding()]);

    let mut encoder = GPU.device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &group, &[]);
    pass.dispatch_workgroups(vertices.len() as u32, 1, 1);
    drop(pass);
    let bytes =
        GPU.read_back(encoder, output.size(), |encoder, to| encoder.copy_buffer_to_buffer(&output, 0, to, 0, None));
    bytes.unwrap().chunks(48).map(|vertex| bytemuck::pod_read_unaligned::<[f32; 3]>(&vertex[..12]).into()).collect()
}

fn on_cpu(span: &Span, time: Time, actors: &[ActorId]) -> Vec<Vec3> {
    let (mut frame, mut palettes, mut vertices) = (Frame::new(), Palettes::new(), Vec::new());
    for &actor in actors {
        let visible = [Visible::new(actor, Transform::IDENTITY)];
        let plan = span.plan(time, &visible, &mut frame).unwrap();
        let floats = plan.palette_len();
        for draw in plan.evaluate(palettes.at_least(floats)).unwrap() {
            vertices.extend(BANK.mesh_info(draw.mesh().unwrap()).unwrap().vertices().map(|vertex| {
                let moved = |joint: u16| palettes.of(draw)[usize::from(joint)].transform_point(vertex.position);
                let skinned = || (0..4).map(|at| moved(vertex.joints[at]) * vertex.weights[at]).sum();
                draw.world().transform_point(if draw.palette().is_some() {
                    skinned()
                } else {
                    Vec3::from(vertex.position)
                })
            }));
        }
    }
    vertices
}

#[track_caller]
fn assert_within(found: &[Vec3], expected: &[Vec3], millimetres: f32) {
    let worst = found.iter().zip(expected).map(|(a, b)| (*a - *b).mag() * 1000.0).max_by(f32::total_cmp).unwrap();
    println!("{} vertices, at most {worst} mm apart", found.len());
    assert!(found.len() == expected.len() && worst <= millimetres);
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn the_wgsl_skins_units_and_seats_their_riders_and_props_as_the_cpu_does() {
    let (mut crowd, mut actors) = (Crowd::new(BANK.clone()), Vec::new());
    for (unit, role) in BANK.units().flat_map(|unit| (0..3).map(move |role| (unit, role))) {
        let (actor, (state, attack)) = (crowd.spawn(unit.id()).unwrap(), unit.attacks().next().unwrap());
        let mut commands = crowd.unit(actor).unwrap().fade(ms(0));
        match role {
            0 => commands.attack(state, attack),
            1 => commands.walk(1.3),
            _ => commands.die(),
        }
        .unwrap();
        actors.push(actor);
    }
    crowd.advance(ms(5000), &mut Events::new()).unwrap();
    for (millis, reader) in [(0, FROM_BUFFER), (437, FROM_TEXTURE), (1013, FROM_BUFFER), (4900, FROM_TEXTURE)] {
        let (span, time) = (crowd.span(), Time::from_millis(millis));
        let found = on_gpu(span, time, &actors, reader);
        // The bound is for points 3 cm from a joint, and the tip of a lance is far from the hand.
        assert_within(&found, &on_cpu(span, time, &actors), 5.0 * BOUND_MM);
    }
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn in_a_fade_each_vertex_is_the_weighted_mean_of_the_two_clips() {
    let [walk, shoot] = ["archer.glb#Walk", "archer.glb#Shoot"].map(|name| BANK.clip(name).unwrap());
    let body = BANK.meshes().find(|mesh| mesh.name().starts_with("archer.glb") && !mesh.triangles().is_empty());
    let mut crowd = Crowd::new(BANK.clone());
    let [walker, shooter, fader] = [walk, shoot, walk].map(|clip| {
        let actor = crowd.spawn(body.unwrap().id()).unwrap();
        crowd.plain(actor).unwrap().play(clip).map(|_| actor).unwrap()
    });
    crowd.plain(shooter).unwrap().at(Time::from_millis(100)).play(Playback::new(shoot).restart()).unwrap();
    crowd.plain(fader).unwrap().at(Time::from_millis(100)).cross_fade(shoot, ms(1000)).unwrap();
    crowd.advance(ms(400), &mut Events::new()).unwrap();
    let [from, to] = [walker, shooter].map(|actor| on_cpu(crowd.span(), crowd.now(), &[actor]));
    let mean = Vec::from_iter(from.iter().zip(&to).map(|(&from, &to)| from * 0.7 + to * 0.3));
    assert_within(&on_gpu(crowd.span(), crowd.now(), &[fader], FROM_BUFFER), &mean, BOUND_MM);
}
