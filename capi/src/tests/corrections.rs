use super::*;
use throng::correction::{Correction, Footing, Ground, LookAt, Ragdoll, Reach};
use throng::{ActorId, Frame, RigId, Visible};

struct Figure {
    twins: Twins,
    rig: RigId,
    own: ActorId,
    actor: ThrongActor,
    own_frame: Frame,
    frame: *mut ThrongFrame,
    corrections: Vec<*mut ThrongCorrection>,
}

impl Figure {
    fn new() -> Self {
        let mut twins = Twins::new(&VILLAGE);
        let rig = twins.bank.rig("villager.glb").unwrap();
        let ((own, actor), frame) = (twins.spawn(rig), one!(throng_frame_create(null())));
        Self { twins, rig, own, actor, own_frame: Frame::new(), frame, corrections: Vec::new() }
    }

    fn create(&mut self, kind: ThrongCorrectionKind, joints: &[&str]) -> *mut ThrongCorrection {
        let joints = Vec::from_iter(joints.iter().copied().map(text));
        let first = joints.first().map_or(null(), |_| joints.as_ptr());
        let made = one!(throng_correction_create(self.twins.c_bank, self.rig.bits(), kind as u32, first, joints.len()));
        self.corrections.push(made);
        made
    }

    fn visible(&self) -> (Visible, ThrongVisible) {
        let world = at(1.0, 0.0, 0.0);
        (Visible::new(self.own, world), ThrongVisible { world: world.into(), actor: self.actor, ..zeroed() })
    }

    /// Where both draw a joint.
    fn joint(&mut self, name: &str) -> Transform {
        let (Self { twins, rig, frame, .. }, (visible, c_visible)) = (&*self, self.visible());
        let found =
            one!(throng_frame_corrected_joints(*frame, twins.span, twins.now(), rig.bits(), text(name), &c_visible), 1);
        let (span, now, rig, name_text) = (twins.span, twins.now(), rig.bits(), text(name));
        let on_first =
            one!(throng_frame_corrected_model_joints(*frame, span, now, @any 0, rig, name_text, &c_visible), 1);
        assert_eq!(Transform::from(on_first), found.into());
        let (span, joint) = (self.twins.rust.span(), self.twins.bank.joint(self.rig, name).unwrap());
        assert_eq!(
            span.corrected_joints(span.end(), &[visible], &[joint], &mut self.own_frame).unwrap(),
            [found.into()]
        );
        found.into()
    }
}

impl Drop for Figure {
    fn drop(&mut self) {
        let statuses = self.corrections.iter().map(|&correction| raw!(throng_correction_destroy(correction)));
        assert!(statuses.chain([raw!(throng_frame_destroy(self.frame))]).all(|status| status == THRONG_OK));
    }
}

#[test]
fn a_reach_look_ats_and_an_override_act_as_in_rust() -> throng::Result<()> {
    let (mut figure, arm) = (Figure::new(), ["@LeftUpperArm", "@LeftLowerArm", "@LeftHand"]);
    let (bank, Figure { rig, own, actor, .. }, crowd) = (figure.twins.bank.clone(), &figure, figure.twins.c);
    let (rig, own, actor, rail) = (*rig, *own, *actor, vector(1.3, 1.3, 0.3));
    let (reach, gaze) =
        (figure.create(ThrongCorrectionKind::Reach, &arm), figure.create(ThrongCorrectionKind::LookAt, &[]));
    let turn = figure.create(ThrongCorrectionKind::LocalRotation, &["@RightHand"]);
    c!(throng_correction_set(gaze, ThrongCorrectionSetting::Body as u32, 0.2));
    refused!(THRONG_BAD_ARGUMENT, "another kind", throng_correction_set(reach, 0, 0.2));
    refused!(THRONG_BAD_ARGUMENT, "must be below 16", throng_correction_set(gaze, 16, 0.2));
    refused!(THRONG_BAD_ARGUMENT, "give a reach", throng_crowd_correct(crowd, reach, &actor, 1, 1.0, 0));
    c!(throng_crowd_correct_to(crowd, reach, &actor, &rail, 1, 1.0, 100_000));
    c!(throng_crowd_correct_to(crowd, gaze, &actor, &rail, 1, 0.5, 0));
    c!(throng_crowd_override(crowd, turn, &actor, &at(0.0, 1.0, 0.0).into(), 1, 1.0, 0));
    let rust = &mut figure.twins.rust;
    rust.correct(own, Reach::new(&bank, rig, arm)?.to(rail), 1.0, ms(100))?;
    rust.correct(own, LookAt::humanoid(&bank, rig)?.body(0.2).at(rail), 0.5, ms(0))?;
    rust.correct(
        own,
        Correction::local(bank.joint(rig, "@RightHand")?, at(0.0, 1.0, 0.0)).rotation_only(),
        1.0,
        ms(0),
    )?;
    figure.twins.turns(1);
    assert!((figure.joint("@LeftHand").translation() - rail.into()).mag() < 1e-3);

    let joints = ["@Spine", "@Head"].map(text);
    let gaze = one!(throng_correction_create_look_at(
        figure.twins.c_bank,
        rig.bits(),
        joints.as_ptr(),
        2,
        0,
        vector(0.0, 0.0, 1.0)
    ));
    figure.corrections.push(gaze);
    c!(throng_crowd_stop_correcting(crowd, &actor, 1, 100_000));
    c!(throng_crowd_correct_to(crowd, gaze, &actor, &rail, 1, 1.0, 0));
    figure.twins.rust.stop_correcting(own, ms(100))?;
    figure.twins.rust.correct(
        own,
        LookAt::new(&bank, rig, &["@Spine"], "@Head", &[], [0.0, 0.0, 1.0])?.at(rail),
        1.0,
        ms(0),
    )?;
    figure.twins.turns(1);
    assert!((figure.joint("@LeftHand").translation() - rail.into()).mag() > 0.1);
    Ok(())
}

#[test]
fn feet_meet_the_ground_that_the_game_gives() -> throng::Result<()> {
    let mut figure = Figure::new();
    let (feet, (visible, c_visible)) = (figure.create(ThrongCorrectionKind::Footing, &[]), figure.visible());
    c!(throng_correction_set(feet, ThrongCorrectionSetting::MaxStepUp as u32, 0.1));
    c!(throng_crowd_correct(figure.twins.c, feet, &figure.actor, 1, 1.0, 0));
    figure.twins.rust.correct(
        figure.own,
        Footing::humanoid(&figure.twins.bank, figure.rig)?.max_step_up(0.1),
        1.0,
        ms(0),
    )?;
    figure.twins.turns(1);
    let before = figure.joint("@LeftFoot").translation().y;

    let (probes, span) = (
        all!(throng_frame_ground_probes(figure.frame, figure.twins.span, TURN_US, &c_visible, 1)),
        figure.twins.rust.span(),
    );
    let own = span.ground_probes(span.end(), &[visible], &mut figure.own_frame)?;
    assert!(own.iter().map(|probe| probe.position).eq(probes.iter().map(|probe| probe.position.into())));
    let ground = [ThrongGround { height: 0.3, normal: vector(0.0, 1.0, 0.0) }, zeroed()];
    c!(throng_frame_set_ground(figure.frame, ground.as_ptr(), 2));
    figure.own_frame.set_ground(&[Ground::new(0.3, [0.0, 1.0, 0.0]), Ground::NONE])?;
    assert!((figure.joint("@LeftFoot").translation().y - before - 0.1).abs() < 1e-3);
    Ok(())
}

#[test]
fn a_ragdoll_is_handed_over_and_shows_the_pose_that_comes_back() -> throng::Result<()> {
    let mut figure = Figure::new();
    let (doll, (_, visible)) = (figure.create(ThrongCorrectionKind::Ragdoll, &[]), figure.visible());
    c!(throng_correction_set(doll, ThrongCorrectionSetting::TotalMass as u32, 80.0));
    c!(throng_crowd_correct(figure.twins.c, doll, &figure.actor, 1, 1.0, 0));
    figure.twins.rust.correct(
        figure.own,
        Ragdoll::humanoid(&figure.twins.bank, figure.rig)?.total_mass(80.0),
        1.0,
        ms(0),
    )?;
    figure.twins.turns(1);
    let (before, mut handover) = (figure.joint("@Hips").translation().y, zeroed::<ThrongHandover>());

    let size = size_of::<ThrongHandover>();
    let parts = all!(throng_frame_ragdoll(figure.frame, figure.twins.span, TURN_US, &visible, &mut handover, size));
    assert_eq!((parts.len(), parts[0].parent, handover.total_mass, handover.blend), (11, -1, 80.0, 1.0));
    assert!(parts.iter().all(|part| is(part.joint, ThrongKind::Name)));
    let fallen = Vec::from_iter(parts.iter().map(|part| at(0.0, -0.5, 0.0) * Transform::from(part.transform)));
    let c_fallen = Vec::from_iter(fallen.iter().copied().map(ThrongTransform::from));
    c!(throng_frame_set_ragdoll_pose(figure.frame, figure.twins.span, @any figure.actor, c_fallen.as_ptr(), 11));
    figure.twins.rust.span().set_ragdoll_pose(figure.own, &fallen, &mut figure.own_frame)?;
    assert!((figure.joint("@Hips").translation().y - before + 0.5).abs() < 1e-3);
    Ok(())
}
