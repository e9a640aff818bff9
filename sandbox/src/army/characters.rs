//! Three textured glTF characters with no unit files, laid out in the ways that bought or downloaded art comes.
//!
//! | Character | His files |
//! |---|---|
//! | `footman.glb` | One, with all his takes, and three weapons and two shields in his hands at once. |
//! | `bowman/bowman.glb` | One with his bow and his takes, and `arrow.glb`. |
//! | `woodsman/woodsman.glb` | One with no weapon, `axe.glb`, and a file for each clip but his idle. |

use super::clip::{self, Clip};
use super::colours::{LINEN, TEAM};
use super::human::actions::{self, CUT, HEW, SHOOT, SWEEP, THRUST};
use super::human::{RIG, bearing, body, headgear};
use super::{atlas, bow, props};
use crate::gltf_writer::{Document, Mesh, Node};
use glam::Vec3;

/// A rigid mesh's name, the prop point that it hangs from, and its shape.
type Gear = (&'static str, &'static str, Mesh);

/// Every file, with its path.
pub fn files() -> Vec<(String, Vec<u8>)> {
    let mut files = vec![
        ("footman.glb".into(), footman()),
        ("bowman/bowman.glb".into(), bowman()),
        ("bowman/arrow.glb".into(), thing("Arrow", props::arrow())),
        ("woodsman/axe.glb".into(), thing("Axe", props::axe())),
    ];
    let mut clips = bearing::AXE.clips();
    let gear = vec![("Head", "helmet", headgear::head(headgear::LOOKS[1].1)), ("Hat", "helmet", headgear::straw_hat())];
    files.push(("woodsman/woodsman.glb".into(), character(body::SMOCK, gear, &[clips.remove(0)])));
    let [death, _] = actions::deaths(&bearing::AXE, 0.0);
    clips.extend([HEW.clip("attack_melee"), death]);
    for (name, clip) in ["walking", "running", "attack", "dying"].into_iter().zip(clips) {
        let document = clip::document(&RIG, Vec::new(), &[clip.named("Take 001")]);
        files.push((format!("woodsman/{name}.glb"), document.to_glb()));
    }
    files
}

/// The bytes of a `.glb` with one material, whose PNG is in the file.
///
/// `Body` is skinned. `Head` and `Helmet` hang from the head, `Sword`, `Axe` and `Spear` from the right hand, and
/// `Round_Shield` and `Kite_Shield` from the left. The takes are `Idle`, `Walk`, `Run`, `Death`, `DeathForward`,
/// `Attack_Cut`, `Attack_Sweep` and `Spear_Thrust`. The blows of the last three land at 0.5, 0.4 and 0.5.
pub fn footman() -> Vec<u8> {
    let gear = vec![
        ("Head", "helmet", headgear::head(headgear::LOOKS[0].1)),
        ("Helmet", "helmet", headgear::kettle()),
        ("Sword", "weapon_R", props::sword()),
        ("Axe", "weapon_R", props::axe()),
        ("Spear", "weapon_R", props::spear()),
        ("Round_Shield", "weapon_L", props::round_shield(TEAM, LINEN)),
        ("Kite_Shield", "weapon_L", props::kite_shield(TEAM, LINEN)),
    ];
    let mut clips = bearing::SWORD.clips();
    clips.extend(actions::deaths(&bearing::SWORD, 0.0));
    let blows = [(CUT, "Attack_Cut"), (SWEEP, "Attack_Sweep"), (THRUST, "Spear_Thrust")];
    clips.extend(blows.map(|(blow, name)| blow.clip("attack_melee").named(name)));
    character(body::SURCOAT, gear, &clips)
}

fn bowman() -> Vec<u8> {
    let gear = vec![
        ("Head", "helmet", headgear::head(headgear::LOOKS[2].1)),
        ("Hood", "helmet", headgear::hood()),
        ("Quiver", "back", props::quiver()),
        ("Bow", "weapon_L", Mesh { joints: Vec::new(), weights: Vec::new(), ..bow::mesh() }),
    ];
    let mut clips = bearing::BOW.clips();
    clips.push(SHOOT.clip("attack_ranged"));
    clips.extend(actions::deaths(&bearing::BOW, 90.0));
    character(body::JERKIN, gear, &clips)
}

fn character(outfit: body::Outfit, gear: Vec<Gear>, clips: &[Clip]) -> Vec<u8> {
    let mut document = clip::document(&RIG, vec![Mesh { name: "Body".into(), ..body::body(outfit) }], clips);
    for (name, point, mesh) in gear {
        let parent = document.nodes.iter().position(|node| node.name.strip_prefix("prop_") == Some(point));
        document.meshes.push(Mesh { name: name.into(), node: Some(document.nodes.len()), ..mesh });
        document.nodes.push(Node::new(name, parent, Vec3::ZERO));
    }
    atlas::paint(&mut document.meshes);
    document.to_glb()
}

fn thing(name: &str, mesh: Mesh) -> Vec<u8> {
    let mut meshes = vec![Mesh { name: name.into(), ..mesh }];
    atlas::paint(&mut meshes);
    Document { meshes, ..Document::default() }.to_glb()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_footmans_texture_has_his_colours_where_his_vertices_look() {
        let file = gltf::Gltf::from_slice(&footman()).unwrap();
        let blob = file.blob.as_deref().unwrap();
        let node = file.nodes().find(|node| node.name() == Some("Axe")).unwrap();
        assert!(node.skin().is_none() && file.materials().len() == 1);
        let primitive = node.mesh().unwrap().primitives().next().unwrap();
        let texture = primitive.material().pbr_metallic_roughness().base_color_texture().unwrap().texture();
        let gltf::image::Source::View { view, .. } = texture.source().source() else { panic!("it is not embedded") };
        let png = std::io::Cursor::new(&blob[view.offset()..][..view.length()]);
        let mut reader = png::Decoder::new(png).read_info().unwrap();
        let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
        let side = reader.next_frame(&mut pixels).unwrap().width as usize;

        // The axe's first vertex is on its haft, which is 0xa87c4a, or up to a fifth darker in the weave.
        let uv = primitive.reader(|_| Some(blob)).read_tex_coords(0).unwrap().into_f32().next().unwrap();
        let [x, y] = uv.map(|along| (along * side as f32) as usize);
        for (found, wood) in pixels[3 * (y * side + x)..].iter().zip([0xa8, 0x7c, 0x4a]) {
            assert!((0.78..=1.0).contains(&(f32::from(*found) / wood as f32)), "{found} is not near {wood}");
        }
    }
}
