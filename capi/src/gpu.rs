//! The shaders of GPU crowds, and instances that are prepared for each frame.

use crate::*;
use throng::ActorId;
use throng::gpu::{self, Instance, Instances};

/// The models of a crowd that the GPU poses, in one frame. Keep it and use it again, and a steady frame allocates nothing.
pub struct ThrongInstances(Lock<Prepared>);

#[derive(Default)]
struct Prepared {
    actors: Vec<ActorId>,
    instances: Instances,
}

/// A `vec2<u32>` of a storage buffer, or a texel of an `RG32Uint` texture.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongTexel {
    /// For the shader functions.
    pub words: [u32; 2],
}

/// Stands for the mesh of a decal or an emitter, which has none.
pub const THRONG_NO_MESH: u32 = 0xffff_ffff;

/// One model to draw, laid out as the shader functions read it.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongInstance {
    /// For the shader functions.
    pub pose: [u32; 4],
    /// Its actor's place in the list that was prepared.
    pub actor: u32,
    /// Its mesh's `THRONG_HANDLE_INDEX`, or `THRONG_NO_MESH`.
    pub mesh: u32,
    /// For the shader functions.
    pub seat: [u32; 2],
}

/// The looks of an instance that is a unit's.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongInstanceAppearance {
    /// Which material and textures it has.
    pub appearance: ThrongAppearance,
    /// Its place among the instances.
    pub instance: usize,
}

/// A language of shaders.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum ThrongLanguage {
    /// WebGPU's.
    Wgsl = 0,
    /// 3.30, ES 3.00 or later; for a scene, 4.30 or ES 3.10. The text goes after the `#version` line.
    Glsl,
    /// Direct3D's.
    Hlsl,
}

/// Gives the skinning functions in a `ThrongLanguage`. They belong to this version of Throng, and the text lasts for good.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_gpu_shader(language: u32, text: *mut ThrongText) -> ThrongStatus {
    answer(text, || choice("the language", language, &[gpu::WGSL, gpu::GLSL, gpu::HLSL]).map(ThrongText::from))
}

/// Lists up to `capacity` texels of the table that the shader functions read. Upload it once for each bank. Each call
/// poses all the bank's clips, which for a whole game takes about a second.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_gpu_table(
    bank: *const ThrongBank,
    texels: *mut ThrongTexel,
    capacity: usize,
    count: *mut usize,
) -> ThrongStatus {
    call(|| list((texels, capacity, count), gpu::table(bank_at(bank)?)?.into_iter().map(|words| ThrongTexel { words })))
}

/// Makes an empty set of instances.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_instances_create(instances: *mut *mut ThrongInstances) -> ThrongStatus {
    create(instances, || Ok(ThrongInstances(Lock::default())))
}

/// Frees a set of instances.
///
/// Threads: changes the instances.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_instances_destroy(instances: *mut ThrongInstances) -> ThrongStatus {
    destroy(instances, |instances| instances.0.check_unused())
}

/// Replaces the instances with the shown models of `count` actors at a time in the span, and tells how many there are.
/// If a time or an actor is refused there are none. To use several threads, give each a part of the list and instances
/// of its own.
///
/// Threads: changes the instances, and reads the span.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_instances_prepare(
    instances: *mut ThrongInstances,
    span: *const ThrongSpan,
    time_us: u64,
    actors: *const ThrongActor,
    count: usize,
    instance_count: *mut usize,
) -> ThrongStatus {
    answer(instance_count, || {
        let (held, given) = (look(span)?, items(actors, count)?);
        let Prepared { actors, instances } = &mut *get(instances)?.0.write()?;
        actors.clear();
        each(given, |&actor| Id::of(actor).map(|actor| actors.push(actor)))
            .and_then(|()| Ok(held.span().prepare_instances(instant(time_us), actors, instances)?))
            .inspect_err(|_| *instances = Instances::new())?;
        Ok(instances.len())
    })
}

/// Lists up to `capacity` of the instances, in the order of their actors and parents first. A prop finds its parent by
/// counting back, so upload them in that order. The buffer is never read, so it can be a mapped upload buffer.
///
/// Threads: reads the instances.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_instances_records(
    instances: *const ThrongInstances,
    records: *mut ThrongInstance,
    capacity: usize,
    count: *mut usize,
) -> ThrongStatus {
    let copy = |own: Instance| {
        let [pose @ .., actor, mesh, point, seat] = bytemuck::cast::<_, [u32; 8]>(own);
        ThrongInstance { pose, actor, mesh, seat: [point, seat] }
    };
    call(|| list((records, capacity, count), get(instances)?.0.read()?.instances.iter().copied().map(copy)))
}

/// Lists up to `capacity` of the appearances of the instances that are units', in order.
///
/// Threads: reads the instances.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_instances_appearances(
    instances: *const ThrongInstances,
    appearances: *mut ThrongInstanceAppearance,
    capacity: usize,
    count: *mut usize,
) -> ThrongStatus {
    let copy = |(instance, own)| ThrongInstanceAppearance { appearance: Some(own).into(), instance };
    call(|| {
        list(
            (appearances, capacity, count),
            get(instances)?.0.read()?.instances.appearances().iter().copied().map(copy),
        )
    })
}

/// Lists up to `capacity` of the places, in the list that was prepared, of the actors that instances cannot show.
/// They have no instances, so draw them with `throng_frame_plan`.
///
/// Threads: reads the instances.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_instances_left_out(
    instances: *const ThrongInstances,
    places: *mut usize,
    capacity: usize,
    count: *mut usize,
) -> ThrongStatus {
    call(|| list((places, capacity, count), get(instances)?.0.read()?.instances.left_out().iter().copied()))
}
