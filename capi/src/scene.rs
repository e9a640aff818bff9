//! A crowd that is kept on the GPU.

use crate::*;
use std::ffi::c_void;
use throng::gpu::{self, Buffer, Pass, Scene};

/// The actors of one crowd, as the GPU keeps them. It costs the CPU what has changed in a turn, and the near actors in each frame.
pub struct ThrongScene(Lock<Held>);

struct Held {
    scene: Scene,
    /// The places that the last `throng_scene_place` has passed over.
    skipped: Vec<usize>,
}

/// How much detail a scene has, and what it may spend on that. Start from `throng_scene_settings`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongSceneSettings {
    /// `sizeof(ThrongSceneSettings)`.
    pub size: u32,
    /// How far from the source the pose table may have a point near a joint, in millimetres on a rig of 2 m. At first 20.
    pub error_mm: f32,
    /// The bytes that the pose table may take: at first 96 MiB, and at most 112.
    pub table_budget: usize,
    /// The most actors that the CPU poses in a frame. At first 2,000.
    pub posed_actors: usize,
    /// A prop that is fewer pixels across than this is not drawn. At first 1.
    pub smallest_prop_pixels: f32,
    /// Must be 0; room for later versions.
    pub reserved: u32,
}

/// The storage buffers of a scene. Each is bound at its own number: the passes take all, and a vertex shader the first six.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum ThrongSceneBuffer {
    /// The pose table. Shaders only read it.
    Table = 0,
    /// The time, the cameras, the poses that the CPU has made and the changes to other buffers. Shaders only read it.
    Frame,
    /// The first 128 MiB of the records.
    RecordsA,
    /// The second.
    RecordsB,
    /// The third.
    RecordsC,
    /// Each actor's transforms and user data.
    Actors,
    /// The passes write the indirect draws here.
    Draws,
    /// The passes write the instances here, one `uint32_t` each. Draw with it as a vertex buffer that steps for each instance.
    Instances,
}

/// The shaders of a scene.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum ThrongSceneShader {
    /// A compute pass, whose entry point in WGSL and HLSL is `throng_prepare`.
    Prepare = 0,
    /// One whose entry point is `throng_cull`.
    Cull,
    /// One whose entry point is `throng_allot`.
    Allot,
    /// The functions that the game's vertex shader takes in.
    Vertex,
}

/// Bytes to write to one of a scene's buffers.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongUpload {
    /// They are the scene's, and last until it is changed.
    pub bytes: *const c_void,
    /// How many they are.
    pub size: usize,
    /// Where in the buffer they go.
    pub offset: u64,
    /// A `ThrongSceneBuffer`.
    pub buffer: u32,
}

/// A compute pass to dispatch.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongDispatch {
    /// A `ThrongSceneShader`.
    pub shader: u32,
    /// Along X.
    pub workgroups: u32,
}

/// One indexed indirect draw.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongIndirectBatch {
    /// What it draws. Only the GPU knows its instances, so here it has none.
    pub batch: ThrongBatch,
    /// Where its five words are in the buffer of draws, in bytes.
    pub offset: u64,
}

unsafe fn change<T>(scene: *mut ThrongScene, work: impl FnOnce(&mut Scene) -> Result<T>) -> Result<T> {
    work(&mut get(scene)?.0.write()?.scene)
}

unsafe fn read<T>(scene: *const ThrongScene, work: impl FnOnce(&Scene) -> Result<T>) -> Result<T> {
    work(&get(scene)?.0.read()?.scene)
}

/// Gives the text of a `ThrongSceneShader` in a `ThrongLanguage`. It belongs to this version of Throng, and lasts for good.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_scene_shader(shader: u32, language: u32, text: *mut ThrongText) -> ThrongStatus {
    let [prepare, cull, allot] = Pass::ALL.map(|pass| [gpu::PASSES_WGSL, pass.glsl(), gpu::PASSES_HLSL]);
    let shaders = [prepare, cull, allot, [gpu::VERTEX_WGSL, gpu::VERTEX_GLSL, gpu::VERTEX_HLSL]];
    answer(text, || choice("the language", language, &choice("the shader", shader, &shaders)?).map(ThrongText::from))
}

/// Makes a scene with no actors, whose work stays on the calling thread.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_scene_create(scene: *mut *mut ThrongScene) -> ThrongStatus {
    create(scene, || {
        let mut scene = Scene::new();
        scene.set_workers(no_workers());
        Ok(ThrongScene(Lock::new(Held { scene, skipped: Vec::new() })))
    })
}

/// Frees a scene.
///
/// Threads: changes the scene.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_scene_destroy(scene: *mut ThrongScene) -> ThrongStatus {
    destroy(scene, |scene| scene.0.check_unused())
}

/// Tells a scene's settings. `size` is `sizeof(ThrongSceneSettings)`.
///
/// Threads: reads the scene.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_scene_settings(
    scene: *const ThrongScene,
    settings: *mut ThrongSceneSettings,
    size: usize,
) -> ThrongStatus {
    describe(settings, size, || {
        let gpu::Settings { error_mm, table_budget, posed_actors, smallest_prop_pixels, .. } =
            read(scene, |scene| Ok(scene.settings()))?;
        Ok(ThrongSceneSettings {
            size: size as u32,
            error_mm,
            table_budget,
            posed_actors,
            smallest_prop_pixels,
            reserved: 0,
        })
    })
}

/// Changes a scene's settings. Another error or table budget has the next frame make the table and all records again.
///
/// Threads: changes the scene.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_scene_set_settings(
    scene: *mut ThrongScene,
    settings: *const ThrongSceneSettings,
) -> ThrongStatus {
    call(|| {
        let (given, mut own) = (needed_options(settings)?, gpu::Settings::default());
        flags(given.reserved, [])?;
        (own.error_mm, own.table_budget) = (given.error_mm, given.table_budget);
        (own.posed_actors, own.smallest_prop_pixels) = (given.posed_actors, given.smallest_prop_pixels);
        change(scene, |scene| done(scene.set_settings(own)))
    })
}

/// As `throng_frame_set_workers`, for the scene's own work.
///
/// Threads: changes the scene.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_scene_set_workers(
    scene: *mut ThrongScene,
    workers: *const ThrongWorkers,
) -> ThrongStatus {
    call(|| change(scene, |scene| engine_workers(workers).map(|workers| scene.set_workers(workers))))
}

/// Says which `count` actors are to be drawn, and where they are at a time. Frames between the times of the last two calls are
/// interpolated, so call it after each turn with the span's end, or before each frame with that frame's time. `user_data` is null,
/// or has two words of the game's own for each actor. An entry with a stale id, or a world transform that is not finite, is
/// skipped. The frame says which actors are hooked, and this ends any plan of it.
///
/// Threads: changes the scene and the frame, and reads the span. The work is spread over the scene's workers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_scene_place(
    scene: *mut ThrongScene,
    frame: *mut ThrongFrame,
    span: *const ThrongSpan,
    time_us: u64,
    actors: *const ThrongVisible,
    count: usize,
    user_data: *const u32,
) -> ThrongStatus {
    call(|| {
        let (actors, user_data, held) = (items(actors, count)?, user_words(user_data, count)?, look(span)?);
        let Held { scene, skipped } = &mut *get(scene)?.0.write()?;
        replan(frame, |work, _| {
            work.take_visible_to_skip(actors)?;
            scene.place(held.span(), instant(time_us), &work.visible, user_data)?.clone_into(skipped);
            Ok(())
        })
    })
}

/// Lists up to `capacity` of the places in the game's list that `throng_scene_place` has skipped.
///
/// Threads: reads the scene.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_scene_skipped(
    scene: *const ThrongScene,
    places: *mut usize,
    capacity: usize,
    count: *mut usize,
) -> ThrongStatus {
    call(|| list((places, capacity, count), get(scene)?.0.read()?.skipped.iter().copied()))
}

/// Has `count` actors appear at once where the next `throng_scene_place` puts them, as they should when they are teleported.
///
/// Threads: changes the scene.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_scene_cut(
    scene: *mut ThrongScene,
    actors: *const ThrongActor,
    count: usize,
) -> ThrongStatus {
    call(|| change(scene, |scene| each(items(actors, count)?, |&actor| Id::of(actor).map(|actor| scene.cut(actor)))))
}

/// Gives the world transform that each of `count` actors is drawn with at a time. One that the last list did not have is refused.
///
/// Threads: reads the scene.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_scene_worlds(
    scene: *const ThrongScene,
    actors: *const ThrongActor,
    count: usize,
    time_us: u64,
    worlds: *mut ThrongTransform,
) -> ThrongStatus {
    call(|| {
        read(scene, |scene| {
            map((actors, worlds, count), |&actor| match scene.world(Id::of(actor)?, instant(time_us)) {
                Some(world) => Ok(world.into()),
                None => refuse(THRONG_STALE_ACTOR, "the scene's last list did not have this actor"),
            })
        })
    })
}

/// Prepares the frame at a time in the span, for a `camera_count` of up to 8. Then fit the buffers to `throng_scene_buffer_size`,
/// and carry out `throng_scene_uploads`, `throng_scene_dispatches` and `throng_scene_batches`. If you do not, call
/// `throng_scene_resend`. The near actors are posed with `frame`, which has their ground, ragdolls and hook, and must be in single
/// precision. This ends any plan of it, and makes it forget its poses.
///
/// Threads: changes the scene and the frame, and reads the span. The work is spread over the workers of both.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_scene_draw(
    scene: *mut ThrongScene,
    frame: *mut ThrongFrame,
    span: *const ThrongSpan,
    time_us: u64,
    cameras: *const ThrongCamera,
    camera_count: usize,
) -> ThrongStatus {
    call(|| {
        let (cameras, held, time) = (items(cameras, camera_count)?, look(span)?, instant(time_us));
        change(scene, |scene| {
            replan(frame, |work, frame| {
                take_cameras(cameras, &mut work.cameras)?;
                match work.hook.as_deref() {
                    Some(hook) => done(scene.draw_with(held.span(), time, &work.cameras, frame, hook)),
                    None => done(scene.draw(held.span(), time, &work.cameras, frame)),
                }
            })
        })
    })
}

/// Tells how many bytes a `ThrongSceneBuffer` must have for this frame: at most 128 MiB. If yours is smaller, make a new one. Its
/// old content is not needed, since the uploads then have all of it.
///
/// Threads: reads the scene.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_scene_buffer_size(
    scene: *const ThrongScene,
    buffer: u32,
    size: *mut u64,
) -> ThrongStatus {
    answer(size, || read(scene, |scene| Ok(scene.list().size(choice("the buffer", buffer, &Buffer::ALL)?))))
}

/// Lists up to `capacity` of this frame's uploads. There are at most 14.
///
/// Threads: reads the scene.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_scene_uploads(
    scene: *const ThrongScene,
    uploads: *mut ThrongUpload,
    capacity: usize,
    count: *mut usize,
) -> ThrongStatus {
    let convert = |(buffer, offset, bytes): (Buffer, u64, &[u8])| ThrongUpload {
        bytes: bytes.as_ptr().cast(),
        size: bytes.len(),
        offset,
        buffer: buffer as u32,
    };
    call(|| read(scene, |scene| list((uploads, capacity, count), scene.list().uploads().map(convert))))
}

/// Lists up to `capacity` of this frame's compute passes, in order. There are at most 4. Each reads what the last has written,
/// so put a barrier after each.
///
/// Threads: reads the scene.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_scene_dispatches(
    scene: *const ThrongScene,
    dispatches: *mut ThrongDispatch,
    capacity: usize,
    count: *mut usize,
) -> ThrongStatus {
    let convert = |(pass, workgroups): (Pass, u32)| ThrongDispatch { shader: pass as u32, workgroups };
    call(|| read(scene, |scene| list((dispatches, capacity, count), scene.list().passes().map(convert))))
}

/// Lists up to `capacity` of the indirect draws of the camera numbered `camera`.
///
/// Threads: reads the scene.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_scene_batches(
    scene: *const ThrongScene,
    camera: usize,
    batches: *mut ThrongIndirectBatch,
    capacity: usize,
    count: *mut usize,
) -> ThrongStatus {
    let convert = |(offset, batch): (u64, &throng::Batch)| ThrongIndirectBatch { batch: batch.into(), offset };
    call(|| read(scene, |scene| list((batches, capacity, count), scene.list().batches(camera).map(convert))))
}

/// Lists up to `capacity` of the actors that the CPU has posed in this frame, each with its world transform.
///
/// Threads: reads the scene.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_scene_posed(
    scene: *const ThrongScene,
    actors: *mut ThrongVisible,
    capacity: usize,
    count: *mut usize,
) -> ThrongStatus {
    let convert = |own: &throng::Visible| ThrongVisible {
        world: (*own.world()).into(),
        actor: own.actor().bits(),
        significance: 1.0,
        tier: 0,
    };
    call(|| read(scene, |scene| list((actors, capacity, count), scene.list().posed().iter().map(convert))))
}

/// Makes the next frame upload everything, for when the buffers are lost or a frame was not carried out.
///
/// Threads: changes the scene.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_scene_resend(scene: *mut ThrongScene) -> ThrongStatus {
    call(|| {
        get(scene)?.0.write()?.scene.resend();
        Ok(())
    })
}
