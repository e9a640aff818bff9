//! The same promises on other people's characters.

use crate::fixtures::{Solo, at, evaluate, sample_path, skinned};
use throng::*;
use throng_baker::Baker;

fn bake(path: &str) -> Bank {
    Bank::from_bytes(Baker::new().input(sample_path(path)).bake().unwrap().bytes()).unwrap()
}

/// The vertices of each draw of a mesh, at the present time.
fn vertices_of(solo: &Solo, mesh: MeshId) -> Vec<Vec<ultraviolet::Vec3>> {
    let (draws, palettes) = evaluate(solo.crowd.span(), solo.crowd.now(), &[solo.actor], Backend::best());
    let draws = draws.iter().filter(|draw| draw.mesh() == Some(mesh));
    draws.map(|draw| skinned(solo.crowd.bank(), draw, &palettes)).collect()
}

#[test]
#[ignore = "needs the sample data"]
fn a_knights_own_weapon_sits_as_in_his_file_when_it_is_added() -> Result<()> {
    let bank = bake("clips/gltf/Knight.glb");
    let sword = bank.mesh("Knight.glb#2H_Sword")?;
    for socket in [Socket::new(bank.name("handslot.r")?), Socket::ORIGIN] {
        let mut solo = Solo::new(&bank, bank.rig("Knight.glb")?);
        solo.plain().play(bank.clip("Walking_A")?)?;
        solo.any().add_prop(sword, socket)?;
        solo.step(ms(300));
        let [own, added] = &vertices_of(&solo, sword)[..] else { panic!("there are not two swords") };
        assert!(own.iter().zip(added).all(|(&own, &added)| (own - added).mag() < 1e-4));
    }
    Ok(())
}

#[test]
#[ignore = "needs the sample data"]
fn a_horses_mane_tail_and_blanket_follow_its_overlay_on_one_pose() -> Result<()> {
    let bank = bake("0ad");
    for (unit, seat) in [("units/gaul/cavalry_javelineer_b", None), ("units/brit/champion_chariot", Some("horse2"))] {
        let mut solo = Solo::new(&bank, bank.unit(unit)?);
        solo.unit().walk(2.0)?;
        solo.step(ms(300));
        let models = Vec::from_iter(solo.crowd.span().models(solo.actor, at(300))?);
        let horse =
            seat.map_or(0, |seat| models.iter().position(|own| own.point == Some(solo.name(seat))).unwrap() as u16);
        let rig_of = |mesh| bank.mesh_info(mesh).unwrap().rig().map(|rig| rig.id());
        let rig = models[usize::from(horse)].mesh.and_then(rig_of);
        let idle = bank.clips().find(|clip| Some(clip.rig().id()) == rig && clip.name().contains("idle")).unwrap();
        solo.overlay().model(horse).play(Playback::new(idle.id()).weight(0.7))?;
        solo.step(ms(500));

        let joints = bank.rig_info(rig.unwrap())?.skeleton().joints();
        let joints = Vec::from_iter(joints.map(|joint| bank.joint(rig.unwrap(), joint.name).unwrap()));
        let pose_of = |model| {
            let mut pose = Joints::new();
            solo.crowd.span().model_joints(at(800), solo.actor, model, &joints, JointSpace::Model, &mut pose).unwrap();
            pose.to_vec()
        };
        let models = (0..).zip(solo.crowd.span().models(solo.actor, at(800))?);
        let worn = models.filter(|(_, own)| own.parent == Some(horse) && own.mesh.and_then(rig_of) == rig);
        let follows = Vec::from_iter(worn.map(|(model, _)| pose_of(model) == pose_of(horse)));
        assert!(follows.len() >= 3 && !follows.contains(&false), "{unit}: {follows:?}");
    }
    Ok(())
}
