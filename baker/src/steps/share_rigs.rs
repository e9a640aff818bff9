//! Moves each model file's clips and meshes to the rigs that were chosen for it.

use super::build_rig::spread;
use super::choose_rigs::{Route, choose_routes};
use super::model_file::{Looks, ModelFile};
use super::name_clips::Label;
use super::rekey::turn_between;
use super::retarget::Retargeter;
use rayon::prelude::*;
use std::collections::HashSet;
use throng_formats::source::scene::{Binding, Image, Material, Mesh, Scene, Skin, Take, Texture, split_full_name};
use throng_formats::source::{Place, SourceError};

/// Where a model's things went: a host, and places among that host's meshes or takes.
#[derive(Clone, Default)]
pub struct Places {
    pub meshes: (usize, Vec<usize>),
    pub takes: (usize, Vec<usize>),
}

/// What a guest brings to one host.
#[derive(Default)]
struct Luggage {
    takes: Vec<(Take, Label)>,
    skins: Vec<Skin>,
    meshes: Vec<Mesh>,
}

/// Gives the hosts, which are the models that keep their rigs with all that others bring, and each model's places.
pub fn share(
    models: Vec<ModelFile>,
    looks: Looks,
    warnings: &mut Vec<SourceError>,
) -> Result<(Vec<ModelFile>, Vec<Places>), SourceError> {
    let routes = choose_routes(&models, looks, warnings)?;
    let is_target = |at: usize| routes.iter().flatten().any(|route| route.target() == Some(at));
    // A retargeted character keeps its body, and a bound one hands its meshes over.
    let stays = |at: usize| match routes[at][0] {
        _ if is_target(at) || routes[at].iter().any(|route| route.target().is_none()) => true,
        Route::Retarget(_) => !models[at].scene.meshes.is_empty(),
        _ => false,
    };
    let stays: Vec<bool> = (0..models.len()).map(stays).collect();
    let trips = routes.iter().enumerate().flat_map(|(at, routes)| (0..routes.len()).map(move |nth| (at, nth)));
    let packed: Vec<_> = Vec::from_iter(trips)
        .into_par_iter()
        .map(|(at, nth)| Ok((at, nth, pack(&models, at, &routes[at][nth], nth > 0, nth == 0 && !stays[at])?)))
        .collect();
    let mut packed = packed.into_iter().collect::<Result<Vec<_>, SourceError>>()?;

    let (mut hosts, mut homes, mut places) = (Vec::new(), vec![0; models.len()], vec![Places::default(); models.len()]);
    for (at, mut model) in models.into_iter().enumerate().filter(|(at, _)| stays[*at]) {
        (homes[at], places[at].meshes) = (hosts.len(), (hosts.len(), (0..model.scene.meshes.len()).collect()));
        let own = std::mem::take(&mut model.scene.takes).into_iter().zip(std::mem::take(&mut model.labels));
        if let Some((_, nth, luggage)) =
            packed.iter_mut().find(|(from, nth, _)| *from == at && routes[at][*nth].target().is_none())
        {
            luggage.takes = own.map(|(take, label)| (take, label.on((*nth > 0).then_some(&model.name)))).collect();
        }
        hosts.push(model);
    }
    // Garments come last, when their wearers have all their takes.
    packed.sort_by_key(|&(at, nth, _)| matches!(routes[at][nth], Route::Wear(..)));
    for (at, nth, Luggage { mut takes, skins, meshes }) in packed {
        let home = homes[routes[at][nth].target().unwrap_or(at)];
        let ModelFile { scene, labels, drawn, .. } = &mut hosts[home];
        let is_worn = matches!(routes[at][nth], Route::Wear(..));
        if is_worn {
            // A garment is often exported with its wearer's takes.
            takes.retain(|(take, _)| {
                let Some(known) = scene.takes.iter().position(|known| is_same_take(scene, known, take)) else {
                    return true;
                };
                // Only the garment's own file has the weights of its morph targets.
                for (name, curve) in &take.curves {
                    scene.takes[known].curves.entry(name.clone()).or_insert_with(|| curve.clone());
                }
                false
            });
        }
        if nth == 0 {
            places[at].takes = (home, (scene.takes.len()..).take(takes.len()).collect());
        }
        for (take, label) in takes {
            scene.takes.push(take);
            labels.push(label);
        }
        if nth == 0 && !stays[at] {
            places[at].meshes = (home, meshes.into_iter().map(|mesh| add_mesh(scene, mesh, &skins)).collect());
            let garments = places[at].meshes.1.iter().filter(|mesh| is_worn && !drawn.contains(mesh));
            drawn.append(&mut garments.copied().collect());
        }
    }
    Ok((hosts, places))
}

/// Whether a garment's take has the name and the length of a `known` one, and turns the joints that it moves alike.
fn is_same_take(scene: &Scene, known: &Take, take: &Take) -> bool {
    let is_same_pose = |phase: f64| {
        let [known_pose, pose] = [known, take].map(|take| scene.locals(Some((take, phase * take.duration))));
        take.tracks.iter().all(|track| turn_between(known_pose[track.node].rotation, pose[track.node].rotation) < 0.01)
    };
    known.name == take.name
        && (known.duration - take.duration).abs() < 1e-3
        && [0.2, 0.5, 0.9].into_iter().all(is_same_pose)
}

/// `further` says that the clips already have their plain names on another rig.
fn pack(
    models: &[ModelFile],
    at: usize,
    route: &Route,
    further: bool,
    with_meshes: bool,
) -> Result<Luggage, SourceError> {
    let (guest, Some(host)) = (&models[at], route.target().map(|target| &models[target])) else {
        return Ok(Luggage::default());
    };
    let fault =
        |why| SourceError::new(&guest.scene.file, Place::File, format!("it cannot play on {}: {why}", host.name));
    let carry = |convert: &(dyn Fn(&Take) -> Result<Take, String> + Sync), precision: f64| {
        let takes = guest.scene.takes.par_iter().zip(&guest.labels).map(|(take, label)| {
            let mut label = label.clone().on(further.then_some(&host.name));
            let convert = |from: &Take| convert(from).map_err(|why| fault(format!("`{}`: {why}", take.name)));
            (label.precision, label.rest) =
                (precision, if take.additive { convert(&Take::default())? } else { Take::default() });
            let mut moved = convert(take)?;
            moved.root_motion.iter_mut().for_each(|track| track.node = host.scene.joints[0]);
            Ok((moved, label))
        });
        takes.collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>, SourceError>>()
    };
    match (route, &guest.humanoid, &host.humanoid) {
        (Route::Bind(_, bond) | Route::Wear(_, bond), ..) => {
            // A clip keeps at least the bound that it would have had on its own rig.
            let [own, its] = [guest, host].map(|model| spread(&model.scene, &model.scene.pose(None)));
            let takes = carry(
                &|take| bond.take(&guest.scene, &host.scene, take),
                if own > 0.0 && bond.is_same_build() { (own / its).clamp(0.25, 1.0) } else { 1.0 },
            )?;
            let (skins, meshes) = if with_meshes { bond.meshes(&guest.scene) } else { Default::default() };
            Ok(Luggage { takes, skins, meshes })
        }
        (_, Some(own), Some(its)) => {
            let retargeter = Retargeter::new((&guest.scene, own), (&host.scene, its)).map_err(fault)?;
            Ok(Luggage { takes: carry(&|take| retargeter.take(take), 1.0)?, ..Luggage::default() })
        }
        _ => unreachable!("only humanoids are retargeted"),
    }
}

/// Gives the mesh's place. A file that was exported with the same body as another adds nothing, apart from the morph
/// targets, images and levels that the other was exported without. A body with other materials is another body.
fn add_mesh(host: &mut Scene, mut mesh: Mesh, skins: &[Skin]) -> usize {
    let own_name = |mesh: &Mesh| split_full_name(&mesh.name).map(|(_, own)| own.to_owned());
    let morphs_alike = |known: &Mesh| {
        let [known, own] = [known, &mesh].map(|mesh| mesh.targets.iter().map(|target| &target.deltas));
        known.len() == 0 || own.len() == 0 || known.eq(own)
    };
    let same = |known: &Mesh| {
        known.triangles == mesh.triangles && known.vertices == mesh.vertices && own_name(known) == own_name(&mesh)
    };
    if let Some(place) =
        host.meshes.iter().position(|known| same(known) && morphs_alike(known) && look_alike(known, &mesh))
    {
        let known = &mut host.meshes[place];
        let is_better = richness(&mesh) > richness(known);
        if is_better {
            (known.parts, known.extras) = (mesh.parts, mesh.extras);
        }
        if known.levels.is_empty() || is_better && !mesh.levels.is_empty() {
            known.levels = mesh.levels;
            known.rebind(known.binding);
        }
        if known.targets.is_empty() {
            known.targets = mesh.targets;
        }
        return place;
    }
    if let Binding::Skinned { skin, still } = mesh.binding {
        mesh.rebind(Binding::Skinned { skin: host.skins.len(), still });
        host.skins.push(skins[skin].clone());
    }
    host.meshes.push(mesh);
    host.meshes.len() - 1
}

fn materials(mesh: &Mesh) -> impl Iterator<Item = &Material> {
    mesh.parts.iter().filter_map(|part| part.material.as_deref())
}

/// Whether a mesh has images, whether it names any, and whether it has materials. A file of clips is often exported with less.
fn richness(mesh: &Mesh) -> [bool; 3] {
    let images = || materials(mesh).flat_map(|material| &material.textures).map(|texture| &texture.image);
    [images().any(|image| image.bytes.is_some()), images().next().is_some(), materials(mesh).next().is_some()]
}

fn look_alike(one: &Mesh, other: &Mesh) -> bool {
    // Two files that each hold a copy of an image give it different names.
    let same_image = |a: &Image, b: &Image| match (&a.bytes, &b.bytes) {
        (None, None) => a.name.rsplit('/').next() == b.name.rsplit('/').next(),
        (a, b) => a == b,
    };
    let same_texture = |(a, b): (&Texture, &Texture)| {
        (a.slot, a.uv_set, a.transform, a.wrap) == (b.slot, b.uv_set, b.transform, b.wrap)
            && same_image(&a.image, &b.image)
    };
    let factors = |material: &Material| Material { name: String::new(), textures: Vec::new(), ..material.clone() };
    let same = |(a, b): (&Material, &Material)| {
        factors(a) == factors(b)
            && a.textures.len() == b.textures.len()
            && a.textures.iter().zip(&b.textures).all(same_texture)
    };
    // An FBX mesh can have one material in thousands of parts.
    let [ones, others] = [one, other].map(|mesh| {
        let mut seen = HashSet::new();
        Vec::from_iter(materials(mesh).filter(|&material| seen.insert(std::ptr::from_ref(material))))
    });
    richness(one) != richness(other) || ones.len() == others.len() && ones.into_iter().zip(others).all(same)
}
