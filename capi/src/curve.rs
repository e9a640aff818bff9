//! Curves and morph targets: what a bank has, and the values that an actor shows.

use crate::*;

/// A morph target of a mesh.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongMorphTarget {
    /// Its name, which is also its curve's.
    pub name: ThrongText,
    /// How many vertices it changes; 0 if the bank was baked without geometry.
    pub delta_count: usize,
    /// The weight that the source shows, and that the mesh's vertices have.
    pub default_weight: f32,
    /// 0, and room for later versions.
    pub reserved: [u32; 3],
}

/// What one unit of a morph target's weight adds to one vertex.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongMorphDelta {
    /// A place in the list of `throng_mesh_vertices`.
    pub vertex: u32,
    /// In the mesh's space, before skinning.
    pub position: [f32; 3],
    /// Zero if the source has none.
    pub normal: [f32; 3],
}

/// Lists up to `capacity` of the names of a clip's curves, which include the weights of the morph targets that it animates.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_clip_curves(
    bank: *const ThrongBank,
    clip: ThrongHandle,
    names: *mut ThrongText,
    capacity: usize,
    count: *mut usize,
) -> ThrongStatus {
    call(|| list((names, capacity, count), bank_at(bank)?.clip_info(Id::of(clip)?)?.curves().map(ThrongText::from)))
}

/// Gives the value of one of a clip's curves at a time from its start. A time past the end gives the value at the end.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_clip_curve_value(
    bank: *const ThrongBank,
    clip: ThrongHandle,
    name: ThrongText,
    time_us: u64,
    value: *mut f32,
) -> ThrongStatus {
    answer(value, || {
        let (clip, name) = (bank_at(bank)?.clip_info(Id::of(clip)?)?, name.get()?);
        let unknown = || refuse(THRONG_UNKNOWN_NAME, format_args!("clip `{}` has no curve `{name}`", clip.name()));
        clip.curve_value(name, us(time_us)).map_or_else(unknown, Ok)
    })
}

/// Lists up to `capacity` of a mesh's morph targets, in the source's order.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_mesh_morph_targets(
    bank: *const ThrongBank,
    mesh: ThrongHandle,
    targets: *mut ThrongMorphTarget,
    capacity: usize,
    count: *mut usize,
) -> ThrongStatus {
    call(|| {
        let all = mesh_of(bank, mesh)?.morph_targets().map(|own| ThrongMorphTarget {
            name: own.name().into(),
            delta_count: own.deltas().len(),
            default_weight: own.default_weight(),
            reserved: [0; 3],
        });
        list((targets, capacity, count), all)
    })
}

/// Lists up to `capacity` of the deltas of the morph target numbered `target`, in rising order of vertex. At a weight
/// `w`, each moves its vertex by `w - default_weight` times itself.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_mesh_morph_deltas(
    bank: *const ThrongBank,
    mesh: ThrongHandle,
    target: u32,
    deltas: *mut ThrongMorphDelta,
    capacity: usize,
    count: *mut usize,
) -> ThrongStatus {
    let copy = |throng::MorphDelta { vertex, position, normal, .. }| ThrongMorphDelta { vertex, position, normal };
    call(|| {
        let mesh = mesh_of(bank, mesh)?;
        match mesh.morph_targets().nth(target as usize) {
            Some(own) => list((deltas, capacity, count), own.deltas().map(copy)),
            None => no_choice("the morph target", target, mesh.morph_targets().len()),
        }
    })
}

/// For `count` actors, writes as many values of the curve of a name, blended with the clips' weights. They are bit-identical
/// on every CPU.
///
/// `model` is a place among the actor's models, or `THRONG_ANY_MODEL` for the first whose clips have the curve. Where no
/// clip has it, the value is the default weight of the morph target of that name, or else 0.
///
/// Threads: reads the span.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_span_curves(
    span: *const ThrongSpan,
    time_us: u64,
    name: ThrongHandle,
    model: u32,
    actors: *const ThrongActor,
    values: *mut f32,
    count: usize,
) -> ThrongStatus {
    query(span, (actors, values, count), |span, &actor| {
        let (actor, name, time) = (Id::of(actor)?, Id::of(name)?, instant(time_us));
        Ok(match chosen_model(model) {
            Some(model) => span.model_curve(actor, model, name, time)?,
            None => span.curve(actor, name, time)?,
        })
    })
}

/// Lists up to `capacity` of the weights to draw one of an actor's models with: one for each of its mesh's morph targets, in
/// their order. A `ThrongDraw` tells its actor and model.
///
/// Threads: reads the span.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_span_morph_weights(
    span: *const ThrongSpan,
    actor: ThrongActor,
    model: u32,
    time_us: u64,
    weights: *mut f32,
    capacity: usize,
    count: *mut usize,
) -> ThrongStatus {
    call(|| {
        let held = look(span)?;
        let all = held.span().morph_weights(Id::of(actor)?, model_place(model), instant(time_us))?;
        list((weights, capacity, count), all)
    })
}
