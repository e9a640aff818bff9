use super::*;
use throng_formats::source::scene::{Node, Transform};

/// Chains of joints that are parted by `>`. A chain may start at a known joint, and one with `%` in it is there for
/// each of `sides`.
fn rig(chains: &[&str], sides: [&str; 2]) -> Scene {
    let mut scene = Scene::default();
    for chain in chains.iter().flat_map(|chain| sides.map(|side| chain.replace('%', side))) {
        chain.split('>').fold(None, |parent, name| {
            scene.nodes.iter().position(|node| node.name == name).or_else(|| {
                scene.nodes.push(Node { name: name.into(), parent, rest: Transform::IDENTITY });
                Some(scene.nodes.len() - 1)
            })
        });
    }
    scene.joints = (0..scene.nodes.len()).collect();
    scene
}

/// `expected` has the joints of the hips, the three of the spine, the neck and the head, then of the left arm and leg,
/// and of the left index finger's second joint. `-` is none.
#[track_caller]
fn assert_maps(chains: &[&str], sides: [&str; 2], expected: &str) {
    let scene = rig(chains, sides);
    let humanoid = map_bones(&scene, &Overrides::new()).unwrap();
    let bones = "Hips Spine Chest UpperChest Neck Head %Shoulder %UpperArm %LowerArm %Hand %UpperLeg %LowerLeg %Foot \
                 %Toes %IndexIntermediate";
    for (side, spelling) in ["Left", "Right"].into_iter().zip(sides) {
        let joint = |bone: &str| humanoid.get(&bone.replace('%', side)).map_or("-", |node| &scene.nodes[node].name);
        assert_eq!(bones.split(' ').map(joint).collect::<Vec<_>>().join(","), expected.replace('%', spelling));
    }
}

/// The same with `affix` in place of each `@`.
#[track_caller]
fn assert_maps_with(affix: &str, chains: &[&str], sides: [&str; 2], expected: &str) {
    let chains = Vec::from_iter(chains.iter().map(|chain| chain.replace('@', affix)));
    assert_maps(&Vec::from_iter(chains.iter().map(String::as_str)), sides, &expected.replace('@', affix));
}

const PLAIN: [&str; 3] = ["hips>spine>head", "spine>arm_%>forearm_%>hand_%", "hips>thigh_%>shin_%>foot_%"];

#[test]
fn mixamo_names_map_whatever_their_prefix() {
    for prefix in ["mixamorig:", "mixamorig12:", "mixamorig_", "mixamorig", "Armature|", ""] {
        let chains = [
            "@Hips>@Spine>@Spine1>@Spine2>@Neck>@Head>@HeadTop_End",
            "@Spine2>@%Shoulder>@%Arm>@%ForeArm>@%Hand>@%HandIndex1>@%HandIndex2",
            "@Hips>@%UpLeg>@%Leg>@%Foot>@%ToeBase>@%Toe_End",
        ];
        let expected = "@Hips,@Spine,@Spine1,@Spine2,@Neck,@Head,@%Shoulder,@%Arm,@%ForeArm,@%Hand,@%UpLeg,@%Leg,@%Foot,\
                        @%ToeBase,@%HandIndex2";
        assert_maps_with(prefix, &chains, ["Left", "Right"], expected);
    }
}

#[test]
fn unreal_names_map_past_twist_and_ik_joints() {
    let limbs = [
        "root>ik_hand_%",
        "pelvis>upperarm_twist_01_%",
        "spine_03>clavicle_%>upperarm_%>lowerarm_%>hand_%>index_metacarpal_%>index_01_%>index_02_%",
        "pelvis>thigh_%>calf_%>foot_%>ball_%",
    ];
    let rest = "neck_01,head,clavicle_%,upperarm_%,lowerarm_%,hand_%,thigh_%,calf_%,foot_%,ball_%,index_02_%";
    for (spine, expected) in [
        ("spine_02>spine_03>neck_01", "spine_02,spine_03"),
        ("spine_02>spine_03>spine_04>spine_05>neck_01>neck_02", "spine_03,spine_05"),
    ] {
        let back = format!("root>pelvis>spine_01>{spine}>head");
        assert_maps(&[&[&*back], &limbs[..]].concat(), ["l", "r"], &format!("pelvis,spine_01,{expected},{rest}"));
    }
}

#[test]
fn rigify_names_map_to_the_joints_that_deform() {
    let chains = [
        "root>ORG-hand.%",
        "root>MCH-foot.%",
        "root>DEF-spine>DEF-spine.001>DEF-spine.002>DEF-spine.003>DEF-spine.004>DEF-spine.005>DEF-spine.006",
        "DEF-spine>DEF-pelvis.%",
        "DEF-spine.003>DEF-shoulder.%>DEF-upper_arm.%>DEF-upper_arm.%.001>DEF-forearm.%>DEF-hand.%>DEF-f_index.02.%",
        "DEF-spine>DEF-thigh.%>DEF-thigh.%.001>DEF-shin.%>DEF-foot.%>DEF-toe.%",
    ];
    let expected = "DEF-spine,DEF-spine.001,DEF-spine.002,DEF-spine.003,DEF-spine.004,DEF-spine.006,DEF-shoulder.%,\
                    DEF-upper_arm.%,DEF-forearm.%,DEF-hand.%,DEF-thigh.%,DEF-shin.%,DEF-foot.%,DEF-toe.%,DEF-f_index.02.%";
    assert_maps(&chains, ["L", "R"], expected);
}

#[test]
fn biped_names_map_with_or_without_their_spaces() {
    let chains = [
        "Bip01>Bip01 Pelvis>Bip01 Spine>Bip01 Spine1>Bip01 Spine2>Bip01 Neck>Bip01 Head",
        "Bip01 Neck>Bip01 % Clavicle>Bip01 % UpperArm>Bip01 % Forearm>Bip01 % Hand>Bip01 % Finger1>Bip01 % Finger11",
        "Bip01 Spine>Bip01 % Thigh>Bip01 % Calf>Bip01 % Foot>Bip01 % Toe0",
    ];
    let expected = "Bip01 Pelvis,Bip01 Spine,Bip01 Spine1,Bip01 Spine2,Bip01 Neck,Bip01 Head,Bip01 % Clavicle,\
                    Bip01 % UpperArm,Bip01 % Forearm,Bip01 % Hand,Bip01 % Thigh,Bip01 % Calf,Bip01 % Foot,Bip01 % Toe0,\
                    Bip01 % Finger11";
    for space in [" ", "_", ""] {
        let chains = chains.map(|chain| chain.replace(' ', space));
        assert_maps(&chains.each_ref().map(String::as_str), ["L", "R"], &expected.replace(' ', space));
    }
}

#[test]
fn cmu_names_map_by_the_hierarchy_of_the_spine() {
    let chains = [
        "Hips>LowerBack>Spine>Spine1>Neck>Neck1>Head",
        "Spine1>%Shoulder>%Arm>%ForeArm>%Hand>%FingerBase",
        "Hips>%HipJoint>%UpLeg>%Leg>%Foot>%ToeBase",
    ];
    let expected = "Hips,LowerBack,Spine,Spine1,Neck,Head,%Shoulder,%Arm,%ForeArm,%Hand,%UpLeg,%Leg,%Foot,%ToeBase,-";
    assert_maps(&chains, ["Left", "Right"], expected);
}

#[test]
fn classic_bvh_and_smpl_name_a_bone_after_the_joint_that_it_starts_at() {
    let chains = ["Hips>Chest>Neck>Head", "Chest>%Collar>%Shoulder>%Elbow>%Wrist", "Hips>%Hip>%Knee>%Ankle"];
    let expected = "Hips,Chest,-,-,Neck,Head,%Collar,%Shoulder,%Elbow,%Wrist,%Hip,%Knee,%Ankle,-,-";
    assert_maps(&chains, ["Left", "Right"], expected);
    for (prefix, sides) in [("", ["left", "right"]), ("m_avg_", ["L", "R"]), ("f_avg_", ["L", "R"])] {
        let chains = [
            "@pelvis>@spine1>@spine2>@spine3>@neck>@head",
            "@spine3>@%_collar>@%_shoulder>@%_elbow>@%_wrist>@%_hand",
            "@pelvis>@%_hip>@%_knee>@%_ankle>@%_foot",
        ];
        let expected = "@pelvis,@spine1,@spine2,@spine3,@neck,@head,@%_collar,@%_shoulder,@%_elbow,@%_wrist,@%_hip,\
                        @%_knee,@%_ankle,@%_foot,-";
        assert_maps_with(prefix, &chains, sides, expected);
    }
}

#[test]
fn vrm_and_character_creator_names_map() {
    let chains = [
        "Root>@C_Hips>@C_Spine>@C_Chest>@C_UpperChest>@C_Neck>@C_Head",
        "@C_UpperChest>@%_Shoulder>@%_UpperArm>@%_LowerArm>@%_Hand>@%_Index1>@%_Index2",
        "@C_Hips>@%_UpperLeg>@%_LowerLeg>@%_Foot>@%_ToeBase",
    ];
    let expected = "@C_Hips,@C_Spine,@C_Chest,@C_UpperChest,@C_Neck,@C_Head,@%_Shoulder,@%_UpperArm,@%_LowerArm,@%_Hand,\
                    @%_UpperLeg,@%_LowerLeg,@%_Foot,@%_ToeBase,@%_Index2";
    assert_maps_with("J_Bip_", &chains, ["L", "R"], expected);
    let chains = [
        "@BoneRoot>@Hip>@Waist>@Spine01>@Spine02>@NeckTwist01>@NeckTwist02>@Head",
        "@Spine02>@%_Clavicle>@%_Upperarm>@%_Forearm>@%_Hand>@%_Index1>@%_Index2",
        "@Hip>@Pelvis>@%_Thigh>@%_Calf>@%_Foot>@%_ToeBase",
        "@%_Thigh>@%_ThighTwist01",
    ];
    let expected = "@Hip,@Waist,@Spine01,@Spine02,@NeckTwist01,@Head,@%_Clavicle,@%_Upperarm,@%_Forearm,@%_Hand,@%_Thigh,\
                    @%_Calf,@%_Foot,@%_ToeBase,@%_Index2";
    assert_maps_with("CC_Base_", &chains, ["L", "R"], expected);
}

#[test]
fn numbers_that_an_exporter_adds_do_not_hide_those_of_the_rig() {
    let chains = [
        "hips@>spine@>head@",
        "spine@>arm_%@>forearm_%@>hand_%@>index_01_%@>index_02_%@",
        "hips@>thigh_%@>shin_%@>foot_%@",
    ];
    for suffix in [".001", "_07"] {
        let expected = "hips@,spine@,-,-,-,head@,-,arm_%@,forearm_%@,hand_%@,thigh_%@,shin_%@,foot_%@,-,index_02_%@";
        assert_maps_with(suffix, &chains, ["l", "r"], expected);
    }
}

#[test]
fn the_shallowest_of_several_matches_wins() {
    let chains = ["hip>pelvis>chest>head", "chest>%Shldr>%Elbow>%Wrist>%Hand", "hip>%Thigh>%Knee>%Ankle"];
    assert_maps(&chains, ["l", "r"], "hip,pelvis,chest,-,-,head,-,%Shldr,%Elbow,%Wrist,%Thigh,%Knee,%Ankle,-,-");
}

#[test]
fn a_side_needs_no_capital_after_it() {
    let expected = "hips,spine,-,-,-,head,-,%arm,%forearm,%hand,%thigh,%shin,%foot,-,-";
    assert_maps(&[PLAIN[0], "spine>%arm>%forearm>%hand", "hips>%thigh>%shin>%foot"], ["Left", "right"], expected);
}

#[test]
fn a_failure_names_each_bone_that_is_missing_or_misplaced() {
    let fault = |chains: &[&str]| map_bones(&rig(chains, ["l", "r"]), &Overrides::new()).unwrap_err();
    assert_eq!(
        fault(&[PLAIN[0], "spine>arm_%>forearm_%>paw_%", PLAIN[2]]),
        "no joint is found for LeftHand, RightHand"
    );
    assert_eq!(fault(&["hips>head", "hips>arm_%>forearm_%>hand_%", PLAIN[2]]), "no joint is found for Spine");
    let loose = fault(&[PLAIN[0], PLAIN[1], "hips>thigh_%>shin_%", "hips>foot_l", "shin_r>foot_r"]);
    assert_eq!(loose, "LeftFoot (`foot_l`) does not lie below LeftLowerLeg (`shin_l`)");
}

#[test]
fn an_override_replaces_one_result_and_the_spine_follows_it() {
    let scene = rig(&["hips>spine>chest>collar>skull", PLAIN[1], PLAIN[2], "foot_%>toe_%"], ["l", "r"]);
    let node = |name| scene.nodes.iter().position(|node| node.name == name);
    let overrides = Overrides::from([("Head", node("skull")), ("Neck", node("collar")), ("LeftToes", None)]);
    let humanoid = map_bones(&scene, &overrides).unwrap();
    let found = ["Spine", "Chest", "UpperChest", "Neck", "LeftToes", "RightToes"].map(|bone| humanoid.get(bone));
    assert_eq!(found, [node("spine"), node("chest"), None, node("collar"), None, node("toe_r")]);
}
