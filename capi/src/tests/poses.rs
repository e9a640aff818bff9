//! Joints in bulk, the pose hook, curves and morph targets.

use super::*;
use std::ffi::c_void;
use std::sync::Mutex;
use throng::{JointSpace, Joints};
use throng_baker::{Baker, ClipSettings, Position};

#[test]
fn joints_come_actor_by_actor_in_each_space() -> throng::Result<()> {
    let mut twins = Twins::new(&ARMY);
    let (rider, rig) = (twins.bank.unit("units/rider")?, twins.bank.clip_info(twins.bank.clip("Thrust")?)?.rig().id());
    let (own, actors): (Vec<_>, Vec<_>) = [(); 2].map(|()| twins.spawn(rider)).into_iter().unzip();
    c!(throng_unit_die(twins.c, &actors[1], 1, null()));
    twins.rust.unit(own[1])?.die()?;
    twins.turns(3);
    let names = ["head", "hand_R", "pelvis"];
    let (joints, texts) = (names.map(|name| twins.bank.joint(rig, name).unwrap()), names.map(text));
    let (span, actors, rig, texts) = (twins.span, actors.as_ptr(), rig.bits(), texts.as_ptr());
    let (mut found, mut expected) = ([zeroed::<ThrongTransform>(); 6], Joints::new());
    for (number, space) in (0..).zip([JointSpace::Local, JointSpace::Model, JointSpace::Actor]) {
        c!(throng_span_joints(span, 500_000, actors, 2, @any THRONG_ANY_MODEL, rig, texts, 3, number, found.as_mut_ptr(), 6));
        twins.rust.span().joints(instant(500_000), &own, &joints, space, &mut expected)?;
        assert_eq!(found.map(Transform::from), expected[..]);
        assert_ne!(expected[..3], expected[3..]);
    }
    let out = found.as_mut_ptr();
    let one_bad = [own[0].to_bits(), 0];
    refused!(
        THRONG_STALE_ACTOR,
        "item 1: ",
        throng_span_joints(span, 500_000, one_bad.as_ptr(), 2, THRONG_ANY_MODEL, rig, texts, 3, 0, out, 6)
    );
    refused!(THRONG_WRONG_RIG, "model 0", throng_span_joints(span, 500_000, actors, 2, 0, rig, texts, 3, 0, out, 6));
    refused!(
        THRONG_SHORT_BUFFER,
        "there are 6",
        throng_span_joints(span, 500_000, actors, 2, THRONG_ANY_MODEL, rig, texts, 3, 0, out, 5)
    );
    refused!(
        THRONG_UNKNOWN_NAME,
        "tail",
        throng_span_joints(span, 500_000, actors, 2, THRONG_ANY_MODEL, rig, &text("tail"), 1, 0, out, 6)
    );
    Ok(())
}

struct Lifter {
    twins: Twins,
    frame: *mut ThrongFrame,
    rig: ThrongHandle,
    pelvis: usize,
    calls: Mutex<Vec<(ThrongActor, u32, [ThrongStatus; 4])>>,
}

/// Raises the pelvis by a metre, and tries to call back in.
unsafe extern "C" fn lift(user: *mut c_void, pose: *const ThrongPose) {
    let (Lifter { twins, frame, rig, pelvis, calls }, pose) = (&*user.cast(), &*pose);
    if pose.rig == *rig {
        std::slice::from_raw_parts_mut(pose.joints, pose.joint_count)[*pelvis].translation[1] += 1.0;
        let statuses = [
            throng_span_contains(twins.span, pose.actor, &mut false),
            throng_unit_idle(twins.c, &pose.actor, 1, null()),
            throng_frame_set_pose_hook(*frame, None, null_mut()),
            throng_frame_destroy(*frame),
        ];
        calls.lock().unwrap().push((pose.actor, pose.model, statuses));
    }
}

#[test]
fn a_hook_moves_the_hooked_actors_joints_and_props_alone() -> throng::Result<()> {
    let mut twins = Twins::new(&ARMY);
    let archer = twins.bank.unit("units/archer")?;
    let rig = twins.bank.clip_info(twins.bank.clip("archer.glb#Idle")?)?.rig().id().bits();
    let actors = [(); 3].map(|()| twins.spawn(archer).1);
    twins.turns(1);
    let (pelvis, frame) =
        (one!(throng_rig_find_joint(twins.c_bank, rig, text("pelvis"))), one!(throng_frame_create(null())));
    let (span, quiver) = (twins.span, twins.find(ThrongKind::Model, "props/quiver.xml"));
    let visible = actors.map(|actor| ThrongVisible { world: Transform::IDENTITY.into(), actor, ..zeroed() });
    // For each actor, the heights of its body's first matrix and of its quiver.
    let heights = || {
        let plan = one!(throng_frame_plan(frame, span, 100_000, visible.as_ptr(), 3));
        let (mut palettes, mut draws) =
            (vec![0f32; plan.palette_bytes / 4], vec![zeroed::<ThrongDraw>(); plan.draw_count]);
        c!(throng_frame_evaluate(frame, palettes.as_mut_ptr().cast(), plan.palette_bytes));
        c!(throng_frame_draws(frame, 0, draws.as_mut_ptr(), draws.len()));
        actors.map(|actor| {
            let mut own = draws.iter().filter(|draw| draw.actor == actor);
            let body = palettes[own.next().unwrap().palette_offset / 4 + 7];
            [body, own.find(|draw| draw.appearance.model == quiver).unwrap().world.rows[7]]
        })
    };
    let plain = heights();
    let rises_by = |rises: [f32; 3]| {
        for ((now, before), rise) in heights().into_iter().zip(plain).zip(rises) {
            assert!((0..2).all(|at| (now[at] - before[at] - rise).abs() < 1e-4), "{now:?} from {before:?}");
        }
    };

    let lifter = Lifter { twins, frame, rig, pelvis, calls: Mutex::default() };
    let hook: ThrongPoseHook = Some(lift);
    c!(throng_frame_set_pose_hook(frame, hook, @any (&raw const lifter).cast_mut().cast::<c_void>()));
    rises_by([0.0; 3]);
    c!(throng_frame_set_hooked(frame, @any [actors[2], actors[0]].as_ptr(), 2));
    refused!(THRONG_BAD_POINTER, "is null", throng_frame_set_hooked(frame, null(), 1));
    rises_by([1.0, 0.0, 1.0]);
    let calls = lifter.calls.lock().unwrap().clone();
    let statuses = [THRONG_OK, THRONG_BUSY, THRONG_BUSY, THRONG_BUSY];
    assert!(calls.iter().all(|&(actor, model, own)| actor != actors[1] && (model, own) == (0, statuses)), "{calls:?}");

    // A plan borrows the hook, so it cannot outlast that.
    one!(throng_frame_plan(frame, span, 100_000, visible.as_ptr(), 3));
    c!(throng_frame_set_pose_hook(frame, None as ThrongPoseHook, null_mut::<c_void>()));
    refused!(THRONG_OUT_OF_ORDER, "plan again", throng_frame_evaluate(frame, null_mut(), 0));
    rises_by([0.0; 3]);
    assert_eq!(raw!(throng_frame_destroy(frame)), THRONG_OK);
    Ok(())
}

/// Its mesh `Body` has one unnamed target, at a weight of 1, which moves every vertex 0.2 m along +Z.
const MORPHED: &[u8] = include_bytes!("../../../tests/data/art/morph-default/model.glb");

#[test]
fn curves_and_morph_weights_follow_the_clip() -> throng::Result<()> {
    let ramp = |from, to| [(Position::Phase(0.0), from), (Position::Phase(1.0), to)];
    let curves = ClipSettings::new().curve("glow", ramp(2.0, 6.0)).curve("Body#0", ramp(0.0, 1.0));
    let baked = Baker::new().input_files("", [("model.glb", MORPHED)]).clip("Wave", curves).bake().unwrap();
    let mut twins = Twins::new(baked.bytes());
    let (bank, span, clip, mesh) =
        (twins.c_bank, twins.span, twins.bank.clip("Wave")?, twins.bank.mesh("model.glb#Body")?);
    let length_us = info!(ThrongClipInfo, throng_clip_info(bank, clip.bits())).duration_us;
    let mut names = Vec::from_iter(all!(throng_clip_curves(bank, clip.bits())).into_iter().map(string));
    names.sort();
    assert_eq!(names, ["Body#0", "glow"]);
    assert_eq!(one!(throng_clip_curve_value(bank, clip.bits(), text("glow"), @any length_us / 4)), 3.0);
    refused!(
        THRONG_UNKNOWN_NAME,
        "no curve `dim`",
        throng_clip_curve_value(bank, clip.bits(), text("dim"), 0, &mut 0.0)
    );

    let vertices = info!(ThrongMeshInfo, throng_mesh_info(bank, mesh.bits())).vertex_count;
    let [target] = all!(throng_mesh_morph_targets(bank, mesh.bits()))[..] else { panic!("there is not one target") };
    assert_eq!((&string(target.name)[..], target.default_weight, target.delta_count), ("Body#0", 1.0, vertices));
    let deltas = Vec::from_iter(
        all!(throng_mesh_morph_deltas(bank, mesh.bits(), 0)).iter().map(|own| (own.vertex, own.position)),
    );
    assert!(vertices > 0 && deltas.into_iter().eq((0..vertices as u32).map(|vertex| (vertex, [0.0, 0.0, 0.2]))));

    let ((own, actor), (_, resting)) = (twins.spawn(mesh), twins.spawn(mesh));
    c!(throng_plain_play(twins.c, &actor, 1, clip.bits(), 1.0, null()));
    twins.rust.plain(own)?.play(clip)?;
    twins.turns(1);
    let (glow, phase) = (twins.find(ThrongKind::Name, "glow"), 100_000.0 / length_us as f32);
    for model in [THRONG_ANY_MODEL, 0] {
        let mut values = [f32::NAN; 2];
        c!(throng_span_curves(span, 100_000, glow, model, [actor, resting].as_ptr(), values.as_mut_ptr(), 2));
        assert!((values[0] - (2.0 + 4.0 * phase)).abs() < 1e-4 && values[1] == 0.0, "{values:?}");
    }
    let weights = [actor, resting].map(|actor| all!(throng_span_morph_weights(span, actor, 0, 100_000)));
    assert!((weights[0][0] - phase).abs() < 1e-4 && weights[1] == [1.0], "{weights:?}");
    Ok(())
}
