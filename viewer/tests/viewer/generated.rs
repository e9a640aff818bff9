//! Generates the GLSL and the HLSL of GPU crowds from their WGSL. After a change of that, run the first test with
//! `THRONG_WRITE_SHADERS=1`.

use crate::user::folder_of;
use naga::back::{glsl, hlsl};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{Module, ResourceBinding, ShaderStage};
use throng::gpu::{self, Buffer, Pass};

const NOTICE: &str = "// Throng's GPU crowds. This is generated from the WGSL, which has the comments.\n";
/// The game defines these two, so their bodies are cut out again.
const STAND_INS: &str = "
    fn throng_texel(index: u32) -> vec2<u32> { return vec2(index); }
    fn throng_instance(index: u32) -> ThrongInstance { return ThrongInstance(vec4(index), 0u, 0u, 0u, 0u); }";
/// GLSL is written for one entry point, with only what that calls.
const USES_POSES: &str = "
    @vertex fn main() -> @builtin(position) vec4<f32> {
        let skin = throng_vertex(0u, vec4(0u), vec4(0.0));
        return throng_tangent(skin, vec4(throng_normal(skin, vec3(0.0)), 0.0));
    }";
const USES_SCENE: &str = "
    @vertex fn main() -> @builtin(position) vec4<f32> {
        let skin = throng_skin(throng_user_data(0u).x, vec4(0u), vec4(0.0)) + throng_previous_skin(0u, vec4(0u), vec4(0.0));
        return throng_tangent(skin, vec4(throng_normal(skin, vec3(0.0)), 0.0));
    }";

fn parse(parts: &[&str]) -> (Module, ModuleInfo) {
    let text = parts.concat();
    let module = naga::front::wgsl::parse_str(&text).unwrap_or_else(|error| panic!("{}", error.emit_to_string(&text)));
    let info = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module);
    (module, info.unwrap_or_else(|error| panic!("{}", error.emit_to_string(&text))))
}

fn bindings() -> impl Iterator<Item = ResourceBinding> {
    Buffer::ALL.into_iter().map(|buffer| ResourceBinding { group: 0, binding: buffer as u32 })
}

/// With no `#version` line, and for a vertex shader with no `main`.
fn to_glsl(parts: &[&str], version: u16, shader_stage: ShaderStage, entry_point: &str) -> String {
    let ((module, info), mut text) = (parse(parts), String::new());
    let binding_map = bindings().map(|own| (own, own.binding as u8)).collect();
    let (version, writer_flags) = (glsl::Version::new_gles(version), glsl::WriterFlags::empty());
    let options = glsl::Options { version, writer_flags, binding_map, ..Default::default() };
    let pipeline = glsl::PipelineOptions { shader_stage, entry_point: entry_point.into(), multiview: None };
    glsl::Writer::new(&mut text, &module, &info, &options, &pipeline, Default::default()).unwrap().write().unwrap();
    let end = if shader_stage == ShaderStage::Vertex { text.find("void main()").unwrap() } else { text.len() };
    format!("{NOTICE}{}\n", text[..end].split_once('\n').unwrap().1.trim_end())
}

fn to_hlsl(parts: &[&str]) -> String {
    let ((module, info), mut text) = (parse(parts), String::new());
    let binding_map =
        bindings().map(|own| (own, hlsl::BindTarget { register: own.binding, ..Default::default() })).collect();
    let options = hlsl::Options { binding_map, force_loop_bounding: false, ..Default::default() };
    hlsl::Writer::new(&mut text, &options, &Default::default()).write(&module, &info, None).unwrap();
    format!("{NOTICE}{}\n", text.trim_end())
}

/// Leaves only the declarations of the functions that the game defines.
fn without_stand_ins(mut text: String) -> String {
    for name in [" throng_texel(uint ", " throng_instance(uint "] {
        let start = text.find(name).unwrap();
        let [head, body] = [")", "\n}\n"].map(|end| start + text[start..].find(end).unwrap() + end.len());
        text.replace_range(head..body, ";\n");
    }
    text
}

#[test]
fn the_glsl_and_the_hlsl_are_what_the_wgsl_gives() {
    let group = "const THRONG_GROUP = 0;";
    let of_pass = |pass: Pass| to_glsl(&[gpu::PASSES_WGSL], 310, ShaderStage::Compute, pass.entry_point());
    let poses = to_glsl(&[gpu::WGSL, STAND_INS, USES_POSES], 300, ShaderStage::Vertex, "main");
    let files = [
        ("poses.glsl", gpu::GLSL, without_stand_ins(poses)),
        ("poses.hlsl", gpu::HLSL, without_stand_ins(to_hlsl(&[gpu::WGSL, STAND_INS]))),
        (
            "vertex.glsl",
            gpu::VERTEX_GLSL,
            to_glsl(&[gpu::VERTEX_WGSL, group, USES_SCENE], 310, ShaderStage::Vertex, "main"),
        ),
        ("vertex.hlsl", gpu::VERTEX_HLSL, to_hlsl(&[gpu::VERTEX_WGSL, group])),
        ("passes.hlsl", gpu::PASSES_HLSL, to_hlsl(&[gpu::PASSES_WGSL])),
        ("throng_prepare.glsl", Pass::Prepare.glsl(), of_pass(Pass::Prepare)),
        ("throng_cull.glsl", Pass::Cull.glsl(), of_pass(Pass::Cull)),
        ("throng_allot.glsl", Pass::Allot.glsl(), of_pass(Pass::Allot)),
    ];
    for (name, stored, generated) in files {
        if std::env::var_os("THRONG_WRITE_SHADERS").is_some() {
            let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../runtime/src/draw/gpu/shaders/generated");
            std::fs::write(format!("{folder}/{name}"), generated).unwrap();
        } else {
            assert!(
                stored.lines().eq(generated.lines()),
                "{name} is out of date; run this with THRONG_WRITE_SHADERS=1"
            );
        }
    }
}

#[track_caller]
fn assert_compiles(name: &str, flags: &[&str], text: String) {
    let folder = folder_of([(name, text)]);
    let output =
        std::process::Command::new("glslangValidator").current_dir(&folder).args(flags).arg(name).output().unwrap();
    assert!(output.status.success(), "{name} {flags:?}: {}", String::from_utf8_lossy(&output.stdout));
}

#[test]
#[ignore = "needs glslangValidator"]
fn the_glsl_is_valid_for_opengl_opengl_es_and_vulkan() {
    let inputs = "layout(location = 0) in uvec4 joints;\nlayout(location = 1) in vec4 weights;";
    let shader = "
        BINDING uniform highp usampler2D table;
        uvec2 throng_texel(uint index) { return texelFetch(table, ivec2(index % 1024u, index / 1024u), 0).xy; }
        ThrongInstance throng_instance(uint index) {
            return ThrongInstance(texelFetch(table, ivec2(index, 0), 0), 0u, 0u, index, index);
        }
        void main() { gl_Position = vec4(weights * throng_vertex(joints.x, joints, weights), 1.0); }";
    for (version, binding, flag) in [("330 core", "", "-l"), ("300 es", "", "-l"), ("450", "layout(binding = 0)", "-V")]
    {
        let shader = shader.replace("BINDING", binding);
        assert_compiles("crowd.vert", &[flag], format!("#version {version}\n{}{inputs}{shader}\n", gpu::GLSL));
    }
    let shader = "void main() { gl_Position = vec4(weights * throng_skin(joints.x, joints, weights), 1.0); }";
    for (version, flag) in [("430 core", "-l"), ("310 es", "-l"), ("450", "-V")] {
        assert_compiles("scene.vert", &[flag], format!("#version {version}\n{}{inputs}{shader}\n", gpu::VERTEX_GLSL));
        Pass::ALL
            .iter()
            .for_each(|pass| assert_compiles("pass.comp", &[flag], format!("#version {version}\n{}", pass.glsl())));
    }
}

#[test]
#[ignore = "needs glslangValidator"]
fn the_hlsl_is_valid() {
    let main = |skin: &str| {
        let body = format!("return float4(mul({skin}(joints.x, joints, weights), weights), 1.0);");
        format!("float4 main(uint4 joints : JOINTS, float4 weights : WEIGHTS) : SV_Position {{ {body} }}\n")
    };
    let readers = "
        StructuredBuffer<uint2> table;
        StructuredBuffer<ThrongInstance> instances;
        uint2 throng_texel(uint index) { return table[index]; }
        ThrongInstance throng_instance(uint index) { return instances[index]; }";
    let flags = |entry_point| ["-V", "-D", "--auto-map-bindings", "-e", entry_point];
    assert_compiles("crowd.vert", &flags("main"), [gpu::HLSL, readers, &main("throng_vertex")].concat());
    assert_compiles("scene.vert", &flags("main"), [gpu::VERTEX_HLSL, &main("throng_skin")].concat());
    Pass::ALL.iter().for_each(|pass| assert_compiles("pass.comp", &flags(pass.entry_point()), gpu::PASSES_HLSL.into()));
}
