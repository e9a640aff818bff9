//! Decides whose rig each model file's clips go to, and moves them there.

use super::bind::{Bond, Skeleton};
use super::build_rig::spread;
use super::name_clips::Label;
use super::prepare_model::ModelFile;
use super::retarget::Retargeter;
use crate::RigChoice;
use crate::settings::Pattern;
use rayon::prelude::*;
use throng_formats::source::scene::{Binding, Mesh, Scene, Skin, Take, split_full_name};
use throng_formats::source::{Place, SourceError, suggest};

/// A take that is no longer than this, in seconds, is a pose. Exporters add one to a file that has no animation.
const POSE: f64 = 0.1;

/// Who says what an actor looks like.
#[derive(Clone, Copy, PartialEq)]
pub enum Looks {
    /// Its rig, so two characters cannot share one.
    FromRig,
    /// Its actor XML.
    FromActors,
}

/// Where a model's things went: a host, and places among that host's meshes or takes.
#[derive(Clone, Default)]
pub struct Places {
    pub meshes: (usize, Vec<usize>),
    pub takes: (usize, Vec<usize>),
}

enum Route {
    Home,
    Bind(usize, Bond),
    Retarget(usize),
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
    for (at, nth, Luggage { takes, skins, meshes }) in packed {
        let home = homes[routes[at][nth].target().unwrap_or(at)];
        let ModelFile { scene, labels, .. } = &mut hosts[home];
        if nth == 0 {
            places[at].takes = (home, (scene.takes.len()..).take(takes.len()).collect());
        }
        for (take, label) in takes {
            scene.takes.push(take);
            labels.push(label);
        }
        if nth == 0 && !stays[at] {
            places[at].meshes = (home, meshes.into_iter().map(|mesh| add_mesh(scene, mesh, &skins)).collect());
        }
    }
    Ok((hosts, places))
}

impl Route {
    fn target(&self) -> Option<usize> {
        match self {
            Self::Home => None,
            Self::Bind(target, _) | Self::Retarget(target) => Some(*target),
        }
    }
}

fn is_character(scene: &Scene) -> bool {
    scene.meshes.iter().any(|mesh| matches!(mesh.binding, Binding::Skinned { .. }))
}

fn moves(scene: &Scene) -> bool {
    scene.takes.iter().any(|take| take.duration > POSE)
}

/// Whether nothing is lost if only the host's meshes are drawn: the guest is a file of clips, which was exported with
/// no body, with the host's, or with a stand-in for a character that has no clips of its own.
fn is_for(guest: &Scene, host: &Scene) -> bool {
    let triangles = |scene: &Scene| scene.meshes.iter().map(|mesh| mesh.triangles.len()).sum::<usize>();
    guest.meshes.is_empty()
        || is_character(guest)
            && is_character(host)
            && moves(guest)
            && (triangles(guest) == triangles(host) || !moves(host))
}

/// For each model, at least one.
fn choose_routes(
    models: &[ModelFile],
    looks: Looks,
    warnings: &mut Vec<SourceError>,
) -> Result<Vec<Vec<Route>>, SourceError> {
    let skeletons: Vec<Skeleton> = models.iter().map(|model| Skeleton::new(&model.scene)).collect();
    let mut routes: Vec<Vec<Route>> = models.iter().map(|_| Vec::new()).collect();
    let mut named = vec![false; models.len()];
    for (at, model) in models.iter().enumerate().filter(|(_, model)| !model.scene.joints.is_empty()) {
        let (RigChoice::Of(names), origin) = &model.rig else { continue };
        for name in names {
            let target = find_target(models, name).map_err(|why| origin.error(why))?;
            named[target] = true;
            let route = force(models, &skeletons, [at, target], warnings).map_err(|why| origin.error(why))?;
            if routes[at].iter().all(|known| known.target() != route.target()) {
                routes[at].push(route);
            }
        }
    }
    // Characters come first, so that files of clips find them.
    let mut order: Vec<usize> = (0..models.len()).collect();
    order.sort_by_key(|&at| (!named[at], !is_character(&models[at].scene), moves(&models[at].scene)));
    let mut hosts: Vec<usize> = Vec::new();
    for at in order {
        let (model, scene) = (&models[at], &models[at].scene);
        if model.rig.0 == RigChoice::Automatic && !named[at] && !scene.joints.is_empty() {
            let bind = |host: usize| {
                let welcome = looks == Looks::FromActors || is_for(scene, &models[host].scene);
                welcome
                    .then(|| Bond::if_safe(&skeletons[at], &skeletons[host]))
                    .flatten()
                    .map(|bond| Route::Bind(host, bond))
            };
            let retarget = |host: usize| {
                let humanoids = model.humanoid.is_some() && models[host].humanoid.is_some();
                (humanoids && !is_character(scene) && is_character(&models[host].scene))
                    .then_some(Route::Retarget(host))
            };
            routes[at] = hosts.iter().filter_map(|&host| bind(host).or_else(|| retarget(host))).collect();
            routes[at].sort_by_key(|route| matches!(route, Route::Retarget(_)));
            // Only a character is worth a second copy of the clips.
            let mut first = true;
            routes[at].retain(|route| {
                std::mem::take(&mut first) || route.target().is_some_and(|host| is_character(&models[host].scene))
            });
        }
        if routes[at].is_empty() {
            routes[at].push(Route::Home);
        }
        if named[at] || routes[at][0].target().is_none() && !scene.joints.is_empty() {
            hosts.push(at);
        }
    }
    Ok(routes)
}

fn find_target(models: &[ModelFile], name: &str) -> Result<usize, String> {
    let pattern = Pattern(name.into());
    let mut found = (0..models.len()).filter(|&at| pattern.picks(&models[at].name, &models[at].scene.file));
    match (models.iter().position(|model| model.name == name), found.next(), found.next()) {
        (Some(at), ..) | (_, Some(at), None) if models[at].scene.joints.is_empty() => {
            Err(format!("`{name}` has no rig"))
        }
        (Some(at), ..) | (_, Some(at), None) => Ok(at),
        (_, Some(one), Some(other)) => Err(format!(
            "the rig `{name}` could mean `{}` or `{}`; give its path",
            models[one].name, models[other].name
        )),
        _ => Err(format!(
            "the rig `{name}` is not a model file{}",
            suggest(name, models.iter().map(|model| &*model.name))
        )),
    }
}

/// The route to a rig that the settings name.
fn force(
    models: &[ModelFile],
    skeletons: &[Skeleton],
    [at, target]: [usize; 2],
    warnings: &mut Vec<SourceError>,
) -> Result<Route, String> {
    let (guest, host) = (&models[at], &models[target]);
    if at == target {
        return Ok(Route::Home);
    }
    if guest.humanoid.is_some() && host.humanoid.is_some() {
        return Ok(Route::Retarget(target));
    }
    let (own, its) = (guest.scene.space, host.scene.space);
    let bond = if (own.up, own.handedness) == (its.up, its.handedness) {
        Bond::new(&skeletons[at], &skeletons[target])
    } else {
        Err("each keeps its own axes, and they differ".into())
    };
    let cure = "if both are human, give both the `rigType` \"humanoid\"";
    let bond = bond.map_err(|why| format!("{} cannot play on {}, since {why}; {cure}", guest.name, host.name))?;
    if let Some(&first) = bond.strays.first() {
        let (count, first) = (bond.strays.len(), &guest.scene.nodes[first].name);
        let message =
            format!("{} lacks {count} of its joints, such as `{first}`, so their movement is lost", host.name);
        warnings.push(SourceError::new(&guest.scene.file, Place::File, message));
    }
    Ok(Route::Bind(target, bond))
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
        (Route::Bind(_, bond), ..) => {
            // A clip keeps at least the bound that it would have had on its own rig.
            let [own, its] = [guest, host].map(|model| spread(&model.scene, &model.scene.pose(None)));
            let takes = carry(
                &|take| bond.take(&guest.scene, take),
                if own > 0.0 { (own / its).clamp(0.25, 1.0) } else { 1.0 },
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

/// Gives the mesh's place. A file that was exported with the same body as another adds nothing.
fn add_mesh(host: &mut Scene, mut mesh: Mesh, skins: &[Skin]) -> usize {
    let own_name = |mesh: &Mesh| split_full_name(&mesh.name).map(|(_, own)| own.to_owned());
    let same = |known: &Mesh| {
        known.triangles == mesh.triangles && known.vertices == mesh.vertices && own_name(known) == own_name(&mesh)
    };
    host.meshes.iter().position(same).unwrap_or_else(|| {
        if let Binding::Skinned { skin, .. } = &mut mesh.binding {
            host.skins.push(skins[*skin].clone());
            *skin = host.skins.len() - 1;
        }
        host.meshes.push(mesh);
        host.meshes.len() - 1
    })
}
