//! The one call from a list of actors and some cameras to batches that are ready to upload.

use crate::*;
use std::ffi::c_void;
use throng::ultraviolet::Mat4;
use throng::{Appearance, Batch, Camera, DrawInstance, DrawOptions, SurfaceAlpha};

/// The camera sees every actor, for an engine that culls by itself.
pub const THRONG_CAMERA_WITHOUT_CULLING: u32 = 1;
/// The camera draws each mesh at its `level`, whatever its size on screen.
pub const THRONG_CAMERA_AT_LEVEL: u32 = 2;
/// The camera is a shadow map's. Actors are posed as for a picture an eighth as high; levels and props are chosen as before.
pub const THRONG_CAMERA_FOR_SHADOWS: u32 = 4;

/// One view of a crowd, such as the player's or a shadow map's.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongCamera {
    /// The projection times the view, column by column: it takes the game's space to clip space. It may be perspective or
    /// orthographic, and its depth may run from 0 or from -1, or be reversed.
    pub to_clip: [f32; 16],
    /// The picture's, in pixels.
    pub height: f32,
    /// Each mesh is drawn at the coarsest level whose error covers at most so many pixels. 0 stands for 1.
    pub pixels_of_error: f32,
    /// `THRONG_CAMERA_` flags.
    pub flags: u32,
    /// With `THRONG_CAMERA_AT_LEVEL`; 0 is the whole mesh.
    pub level: u32,
    /// It also sees what is up to this far outside its view, in the game's units, such as actors whose shadows fall into it.
    pub margin: f32,
    /// Must be 0; room for later versions.
    pub reserved: [u32; 3],
}

/// Options of `throng_frame_draw`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongDrawOptions {
    /// `sizeof(ThrongDrawOptions)`.
    pub size: u32,
    /// Must be 0.
    pub flags: u32,
    /// Null, or two words of the game's own for each actor of the list, such as a team colour.
    pub user_data: *const u32,
    /// If not 0, tiers are chosen as by `throng_frame_choose_tiers`, with each significance times the area on screen.
    pub budget: f64,
}

/// In place of a palette, for a mesh that has no joints.
pub const THRONG_RIGID: u32 = 0xFFFF_FFFF;

/// One model as a shader takes it: 128 bytes.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongDrawInstance {
    /// From the model's space to the game's.
    pub world: ThrongTransform,
    /// What `world` was in the last frame. For a model that was not drawn then, it is the same.
    pub previous_world: ThrongTransform,
    /// Where its palette starts, counted in rows of four numbers; or `THRONG_RIGID`.
    pub palette: u32,
    /// The same for its pose in the last frame.
    pub previous_palette: u32,
    /// Its actor's, from the options.
    pub user_data: [u32; 2],
    /// Its actor's place in the game's list.
    pub place: u32,
    /// Its own place among those of `throng_frame_draws`.
    pub draw: u32,
    /// The actor that was spawned, also for its rider or prop.
    pub actor: ThrongActor,
}

const _: () = assert!(size_of::<ThrongDrawInstance>() == size_of::<DrawInstance>());

/// What to upload. The pointers are into the frame, and last until it is changed.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongDrawList {
    /// The palettes of this frame and of the last. Keep a copy on the GPU, and upload what `throng_frame_written` lists. They
    /// only grow.
    pub palettes: *const c_void,
    /// Their size.
    pub palette_bytes: usize,
    /// Those of all batches. Upload all of them in each frame.
    pub instances: *const ThrongDrawInstance,
    /// How many those are.
    pub instance_count: usize,
    /// How many draw records there are. Decals and emitters are among those, and in no batch.
    pub draw_count: usize,
    /// How many actors some camera sees.
    pub shown_count: usize,
    /// How many `throng_frame_skipped` lists.
    pub skipped_count: usize,
}

/// One instanced draw call: a part of one level of a mesh, with one material and appearance.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongBatch {
    /// Which mesh.
    pub mesh: ThrongHandle,
    /// The part's; 0 if the source gives it none.
    pub material: ThrongHandle,
    /// As in `ThrongDraw`.
    pub appearance: ThrongAppearance,
    /// Among the level's indices.
    pub first_index: usize,
    /// How many the part has.
    pub index_count: usize,
    /// Among the list's instances. The parts of a level have the same.
    pub first_instance: usize,
    /// How many to draw.
    pub instance_count: usize,
    /// Which of the mesh's levels.
    pub level: u32,
    /// Which of that level's parts.
    pub part: u32,
}

/// What the alpha of a surface's base colour means.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ThrongSurfaceAlpha {
    /// Nothing.
    Opaque,
    /// There is a hole where it is below the cutoff.
    Mask,
    /// How much the surface covers of what is behind it.
    Blend,
    /// The surface is opaque, and the team's colour tints the texture where its alpha is low.
    TeamColour,
    /// The surface is opaque, and its own colour tints the texture only where its alpha is low.
    OwnColour,
}

/// How a batch is painted: its material, with what actor XML lays over it.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongSurface {
    /// Its factors and textures; 0 if the source gives it none.
    pub material: ThrongHandle,
    /// The image that replaces the material's base colour texture; 0 if there is none.
    pub skin: ThrongHandle,
    /// What alpha means.
    pub alpha: ThrongSurfaceAlpha,
    /// The alpha below which a masked surface has a hole.
    pub cutoff: f32,
    /// Actor XML's object colour in sRGB, which multiplies the base colour; or white.
    pub colour: [u8; 3],
    /// Whether its triangles are also seen from behind.
    pub is_double_sided: bool,
}

impl From<&Batch> for ThrongBatch {
    fn from(batch: &Batch) -> Self {
        Self {
            mesh: batch.mesh.bits(),
            material: bits(batch.material),
            appearance: batch.appearance.into(),
            first_index: 3 * batch.triangles.start,
            index_count: 3 * batch.triangles.len(),
            first_instance: batch.instances.start,
            instance_count: batch.instances.len(),
            level: batch.level as u32,
            part: batch.part as u32,
        }
    }
}

/// Replaces `own` with the game's cameras.
pub(crate) fn take_cameras(given: &[ThrongCamera], own: &mut Vec<Camera>) -> Result<()> {
    own.clear();
    each(given, |given| camera(given).map(|camera| own.push(camera)))
}

/// Null, or two words for each of `count` actors.
pub(crate) unsafe fn user_words<'a>(user_data: *const u32, count: usize) -> Result<&'a [[u32; 2]]> {
    items(user_data.cast(), if user_data.is_null() { 0 } else { count })
}

fn camera(given_camera: &ThrongCamera) -> Result<Camera> {
    let ThrongCamera { to_clip, height, pixels_of_error, level, margin, reserved, .. } = *given_camera;
    let known = [THRONG_CAMERA_WITHOUT_CULLING, THRONG_CAMERA_AT_LEVEL, THRONG_CAMERA_FOR_SHADOWS];
    let [sees_all, has_level, is_for_shadows] = flags(given_camera.flags, known)?;
    reserved.iter().try_for_each(|&word| flags(word, []).map(drop))?;
    let camera = Camera::new(Mat4::from(to_clip), height).with(given(pixels_of_error), Camera::error_within);
    let camera = camera.with(given(margin), Camera::with_margin).when(is_for_shadows, Camera::for_shadows);
    let level = has_level.then(|| level.try_into().unwrap_or(u8::MAX));
    Ok(camera.with(level, Camera::at_level).when(sees_all, Camera::without_culling))
}

/// Draws `count` actors at a time in the span, for a `camera_count` of up to 8. It culls them, chooses each one's tier and its
/// meshes' levels by their size on screen, poses each once for all cameras, and sorts the models into batches. An actor gets
/// no finer tier than its own `tier`. One with a stale id, or a world transform that is not finite, is skipped. It ends any plan.
///
/// Threads: changes the frame, and reads the span. The work is spread over the frame's workers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_frame_draw(
    frame: *mut ThrongFrame,
    span: *const ThrongSpan,
    time_us: u64,
    actors: *const ThrongVisible,
    count: usize,
    cameras: *const ThrongCamera,
    camera_count: usize,
    options: *const ThrongDrawOptions,
) -> ThrongStatus {
    call(|| {
        let (actors, ThrongDrawOptions { flags: bits, user_data, budget, .. }) =
            (items(actors, count)?, pointer::options(options)?);
        flags(bits, [])?;
        let user_data = user_words(user_data, count)?;
        let options = DrawOptions::new().user_data(user_data).with(given(budget), DrawOptions::budget);
        let cameras = items(cameras, camera_count)?;
        replan(frame, |work, frame| {
            let mut own = std::mem::take(&mut work.cameras);
            take_cameras(cameras, &mut own)?;
            let drawn = work.draw((look(span)?.span(), instant(time_us)), (actors, &own), options, frame);
            work.cameras = own;
            drawn
        })
    })
}

/// Tells what `throng_frame_draw` has made. `size` is `sizeof(ThrongDrawList)`.
///
/// Threads: reads the frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_frame_draw_list(
    frame: *const ThrongFrame,
    list: *mut ThrongDrawList,
    size: usize,
) -> ThrongStatus {
    describe(list, size, || {
        finished(frame, |_, _, frame| {
            let list = frame.draw_list();
            Ok(ThrongDrawList {
                palettes: list.palette_bytes().as_ptr().cast(),
                palette_bytes: list.palette_bytes().len(),
                instances: list.instances().as_ptr().cast(),
                instance_count: list.instances().len(),
                draw_count: list.draws().len(),
                shown_count: list.shown().len(),
                skipped_count: list.skipped().len(),
            })
        })
    })
}

/// Lists up to `capacity` of the batches of the camera numbered `camera`, in order of mesh and level.
///
/// Threads: reads the frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_frame_batches(
    frame: *const ThrongFrame,
    camera: usize,
    batches: *mut ThrongBatch,
    capacity: usize,
    count: *mut usize,
) -> ThrongStatus {
    let buffer = (batches, capacity, count);
    call(|| {
        finished(frame, |_, _, frame| list(buffer, frame.draw_list().batches(camera).iter().map(ThrongBatch::from)))
    })
}

/// Lists up to `capacity` of the places in the game's list that `throng_frame_draw` has skipped.
///
/// Threads: reads the frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_frame_skipped(
    frame: *const ThrongFrame,
    places: *mut usize,
    capacity: usize,
    count: *mut usize,
) -> ThrongStatus {
    let buffer = (places, capacity, count);
    call(|| finished(frame, |_, _, frame| list(buffer, frame.draw_list().skipped().iter().copied())))
}

/// Tells how a batch is painted. `size` is `sizeof(ThrongSurface)`.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_batch_surface(
    bank: *const ThrongBank,
    batch: *const ThrongBatch,
    surface: *mut ThrongSurface,
    size: usize,
) -> ThrongStatus {
    describe(surface, size, || {
        let (bank, &ThrongBatch { material, appearance: ThrongAppearance { model, choices }, .. }) =
            (bank_at(bank)?, get(batch)?);
        let appearance =
            given(model).map(Id::of).transpose()?.map(|model| Appearance::from_parts(bank, model, choices));
        let own = bank.surface(given(material).map(Id::of).transpose()?, appearance.transpose()?)?;
        let alpha = match own.alpha {
            SurfaceAlpha::Opaque => ThrongSurfaceAlpha::Opaque,
            SurfaceAlpha::Mask => ThrongSurfaceAlpha::Mask,
            SurfaceAlpha::Blend => ThrongSurfaceAlpha::Blend,
            SurfaceAlpha::TeamColour => ThrongSurfaceAlpha::TeamColour,
            SurfaceAlpha::OwnColour => ThrongSurfaceAlpha::OwnColour,
        };
        let (material, skin, cutoff) = (bits(own.material), bits(own.skin), own.cutoff());
        Ok(ThrongSurface { material, skin, alpha, cutoff, colour: own.colour, is_double_sided: own.is_double_sided })
    })
}
