// An opaque `StandardMaterial` whose texture is tinted where its alpha is low, by actor XML's colour or else the team's.

#import bevy_pbr::{decal::clustered::apply_decals, pbr_fragment::pbr_input_from_standard_material}
#import bevy_throng::actor::Actor

#ifdef PREPASS_PIPELINE
#import bevy_pbr::{pbr_deferred_functions::deferred_output, prepass_io::{FragmentOutput, VertexOutput}}
#else
#import bevy_pbr::{forward_io::{FragmentOutput, VertexOutput}, pbr_functions, pbr_types}
#endif

@group(#{MATERIAL_BIND_GROUP}) @binding(200) var<uniform> own_color: vec4<f32>;

@fragment
fn fragment(in: VertexOutput, actor: Actor, @builtin(front_facing) is_front: bool) -> FragmentOutput {
    var pbr = pbr_input_from_standard_material(in, is_front);
    let tint = mix(actor.team_color.rgb, own_color.rgb, own_color.a);
    let base = pbr.material.base_color;
    pbr.material.base_color = vec4(base.rgb * mix(tint, vec3(1.0), base.a), 1.0);
    apply_decals(&pbr);
#ifdef PREPASS_PIPELINE
    return deferred_output(in, pbr);
#else
    var color = pbr.material.base_color;
    if (pbr.material.flags & pbr_types::STANDARD_MATERIAL_FLAGS_UNLIT_BIT) == 0u {
        color = pbr_functions::apply_pbr_lighting(pbr);
    }
    return FragmentOutput(pbr_functions::main_pass_post_lighting_processing(pbr, color));
#endif
}
