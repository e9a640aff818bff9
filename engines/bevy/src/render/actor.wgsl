// What a fragment shader can learn about the actor that it draws. Add a parameter of this type to it.

#define_import_path bevy_throng::actor

struct Actor {
    // Its `TeamColor`, in linear RGB with alpha.
    @location(10) @interpolate(flat) team_color: vec4<f32>,
    // Its `MeshTag`.
    @location(11) @interpolate(flat) tag: u32,
}
