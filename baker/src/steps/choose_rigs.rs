//! Decides whose rig each model file goes to: the one that its settings name, or else each that is its [`kinship`].

use super::bind::Bond;
use super::coverage::{is_bare_creature, is_whole, partial_skins};
use super::kinship::{Kin, Role, are_two_characters, is_meant_to_be_worn, kinship, moves, triangles};
use super::model_file::{Looks, ModelFile};
use super::shared_nodes::SharedNodes;
use super::skeleton::Skeleton;
use crate::RigChoice;
use crate::anatomy::span;
use crate::settings::Pattern;
use std::cmp::Reverse;
use throng_formats::source::{Place, SourceError, suggest};

/// Where a model file's takes go. The number is that of another model.
pub enum Route {
    Home,
    Bind(usize, Bond),
    /// The same, and an actor of that rig draws this file's meshes too.
    Wear(usize, Bond),
    Retarget(usize),
}

impl Route {
    pub fn target(&self) -> Option<usize> {
        match self {
            Self::Home => None,
            Self::Bind(target, _) | Self::Wear(target, _) | Self::Retarget(target) => Some(*target),
        }
    }
}

/// For each model, at least one route. Its clips have their plain names on the first.
pub fn choose_routes(
    models: &[ModelFile],
    looks: Looks,
    warnings: &mut Vec<SourceError>,
) -> Result<Vec<Vec<Route>>, SourceError> {
    let chooser = Chooser { models, skeletons: models.iter().map(Skeleton::new).collect(), looks };
    let mut routes: Vec<Vec<Route>> = models.iter().map(|_| Vec::new()).collect();
    let mut named = vec![false; models.len()];
    // Two vehicles may have the same node names, so a rigid hierarchy shares its rig only with files that name it.
    let can_share = |model: &ModelFile| !model.scene.joints.is_empty() && !model.is_rigid_hierarchy;
    let rigged = Vec::from_iter((0..models.len()).filter(|&at| can_share(&models[at])));
    for &at in &rigged {
        let (RigChoice::Of(names), origin) = &models[at].rig else { continue };
        for name in names {
            let target = find_target(models, name).map_err(|why| origin.error(why))?;
            named[target] = true;
            let route = force(models, &chooser.skeletons, [at, target], warnings).map_err(|why| origin.error(why))?;
            if routes[at].iter().all(|known| known.target() != route.target()) {
                routes[at].push(route);
            }
        }
    }
    // Characters come first, so that garments and files of clips find them.
    let (mut order, is_garment) = (rigged.clone(), chooser.garments(&rigged));
    order.sort_by_key(|&at| {
        let scene = &models[at].scene;
        (
            !named[at],
            models[at].is_for_clips,
            !scene.has_skinned_mesh(),
            scene.meshes.is_empty(),
            is_garment[at],
            moves(scene),
        )
    });
    let mut hosts: Vec<usize> = Vec::new();
    for at in order {
        // A whole body with no clips has nothing to give to another.
        let scene = &models[at].scene;
        let is_a_host = looks == Looks::FromRig && scene.has_skinned_mesh() && !moves(scene) && !is_garment[at];
        if models[at].rig.0 == RigChoice::Automatic && !named[at] && !is_a_host {
            let is_a_rival = |host: usize| {
                looks == Looks::FromRig
                    && !is_garment[at]
                    && are_two_characters(&chooser.skeletons[at], &chooser.skeletons[host])
            };
            let hosts = Vec::from_iter(hosts.iter().copied().filter(|&host| !is_a_rival(host)));
            routes[at] = chooser.routes(at, &hosts, warnings);
        }
        if named[at] || routes[at].first().is_none_or(|route| route.target().is_none()) {
            hosts.push(at);
        }
    }
    if looks == Looks::FromRig {
        let left_alone = hosts.iter().filter(|&&at| models[at].rig.0 == RigChoice::Automatic && !named[at]);
        warnings.extend(left_alone.filter_map(|&at| chooser.unworn(at, &hosts)));
    }
    routes.iter_mut().filter(|routes| routes.is_empty()).for_each(|routes| routes.push(Route::Home));
    Ok(routes)
}

struct Chooser<'a> {
    models: &'a [ModelFile],
    skeletons: Vec<Skeleton<'a>>,
    looks: Looks,
}

impl Chooser<'_> {
    fn shared(&self, guest: usize, host: usize) -> SharedNodes<'_> {
        SharedNodes::new(&self.skeletons[guest], &self.skeletons[host])
    }

    /// Rules out a garment cheaply, since binding is slow. Two skins on the same joints are both whole.
    fn may_wear(&self, host: usize, guest: usize) -> bool {
        let names = |at: usize| self.skeletons[at].loaded().map(move |node| &self.models[at].scene.nodes[node].name);
        !names(guest).eq(names(host)) && !is_whole(&self.skeletons[guest])
    }

    fn wears(&self, host: usize, guest: usize) -> bool {
        self.may_wear(host, guest) && {
            let shared = self.shared(guest, host);
            partial_skins(&shared)[0] && kinship(&shared).is_ok_and(|kin| kin.role == Role::Garment)
        }
    }

    /// The warning for a file that keeps its own rig, if it seems to be a garment.
    fn unworn(&self, at: usize, hosts: &[usize]) -> Option<SourceError> {
        let scene = &self.models[at].scene;
        if !scene.has_skinned_mesh() || moves(scene) {
            return None;
        }
        let bodies =
            hosts.iter().filter(|&&host| self.models[host].scene.has_skinned_mesh() && self.may_wear(host, at));
        let misses =
            bodies.map(|&host| (host, self.shared(at, host))).filter(|(_, shared)| is_meant_to_be_worn(shared));
        let (nearest, shared) = misses.min_by_key(|(_, shared)| Reverse(shared.nodes.len()))?;
        let cause = kinship(&shared).err().unwrap_or_else(|| "their bones differ too much".into());
        let message = format!(
            "its skin covers only a part of a body, and no character wears it; the nearest is {}, but {cause}; export it \
             with that character's skeleton, or else set this file's `rig` to \"own\"",
            self.models[nearest].name
        );
        Some(SourceError::new(&scene.file, Place::File, message))
    }

    /// For each model, whether it is a garment of another. Among parts with no whole body, the tallest wears the rest.
    fn garments(&self, rigged: &[usize]) -> Vec<bool> {
        let scene = |at: usize| &self.models[at].scene;
        let skin = |at: usize| {
            let loads = &self.skeletons[at].anatomy.loads;
            scene(at).joints.iter().filter(move |&&joint| loads[joint] > 0.0)
        };
        let height = |at: usize| span(skin(at).map(|&joint| self.skeletons[at].height(joint)));
        let mut skinned = Vec::from_iter(rigged.iter().copied().filter(|&at| scene(at).has_skinned_mesh()));
        skinned.sort_by_cached_key(|&at| (Reverse(height(at).to_bits()), Reverse(skin(at).count())));
        let (mut is_garment, mut bodies) = (vec![false; self.models.len()], Vec::<usize>::new());
        for at in skinned {
            is_garment[at] = bodies.iter().any(|&body| self.wears(body, at));
            // Hundreds of files of clips may have been exported with one body.
            let is_known = |&body: &usize| {
                let [own, its] = [at, body].map(|at| (triangles(scene(at)), &self.skeletons[at].anatomy.loads));
                own == its && moves(scene(at))
            };
            if !is_garment[at] && !bodies.iter().any(is_known) {
                // A suit with a plume is taller than its wearer, and so has come first.
                for &body in &bodies {
                    is_garment[body] = self.wears(at, body);
                }
                bodies.retain(|&body| !is_garment[body]);
                bodies.push(at);
            }
        }
        is_garment
    }

    /// The routes of a file whose settings name no rig, to those that keep their own.
    fn routes(&self, at: usize, hosts: &[usize], warnings: &mut Vec<SourceError>) -> Vec<Route> {
        let guest = &self.models[at];
        let (mut found, mut worn, mut lent, mut misses) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for &host in hosts {
            let (shared, other) = (self.shared(at, host), &self.models[host]);
            let can_retarget = guest.humanoid.is_some()
                && other.humanoid.is_some()
                && !guest.scene.has_skinned_mesh()
                && other.scene.has_skinned_mesh();
            match kinship(&shared) {
                Ok(Kin { bond, .. }) if self.looks == Looks::FromActors => found.push(Route::Bind(host, bond)),
                Ok(Kin { bond, role: Role::Clips }) if bond.axes.fit_limbs || !can_retarget => {
                    found.push(Route::Bind(host, bond));
                }
                _ if can_retarget => found.push(Route::Retarget(host)),
                Ok(Kin { bond, role: Role::Garment }) => worn.push(Route::Wear(host, bond)),
                Ok(Kin { bond, role: Role::Lender }) => lent.push(Route::Bind(host, bond)),
                Ok(_) if is_worth_a_warning(&shared) => {
                    misses.push((shared.nodes.len(), other, "this file's meshes make a body of their own".into()));
                }
                Err(cause) if is_worth_a_warning(&shared) => misses.push((shared.nodes.len(), other, cause)),
                _ => {}
            }
        }
        let host_of = |route: &Route| &self.models[route.target().unwrap_or(at)];
        // A mesh is on one rig, so a garment goes to the character of its own build whose path is most like its own.
        let likeness = |host: &ModelFile| guest.name.chars().zip(host.name.chars()).take_while(|(a, b)| a == b).count();
        let is_exact = |route: &Route| matches!(route, Route::Wear(_, bond) if bond.is_same_build());
        if let Some(route) = worn.into_iter().min_by_key(|route| Reverse((is_exact(route), likeness(host_of(route))))) {
            return vec![route];
        }
        found.sort_by_key(|route| match route {
            _ if host_of(route).scene.meshes.is_empty() => 3,
            Route::Bind(_, bond) => usize::from(!bond.is_same_build()),
            _ => 2,
        });
        let is_stranded = found.first().is_none_or(|route| host_of(route).scene.meshes.is_empty());
        if is_stranded && self.looks == Looks::FromRig {
            let nearest = misses.into_iter().min_by_key(|&(shared, ..)| Reverse(shared));
            warnings.extend(nearest.map(|(_, host, cause)| stranded(guest, host, &cause)));
        }
        // Only a character is worth a second copy of the clips.
        let mut found = found.into_iter();
        let first = found.next().unwrap_or(Route::Home);
        [first].into_iter().chain(found.filter(|route| host_of(route).scene.has_skinned_mesh())).chain(lent).collect()
    }
}

/// Whether the guest seems to be a file of clips that could have been meant for the host.
fn is_worth_a_warning(shared: &SharedNodes) -> bool {
    let SharedNodes { guest, host, nodes, .. } = shared;
    if guest.scene.meshes.is_empty() {
        return !guest.scene.takes.is_empty() && !host.scene.meshes.is_empty();
    }
    // A door or a windmill has clips and rigid meshes too, and belongs on a rig of its own.
    let nearly_fits = nodes.len() > 2 && 2 * nodes.len() >= guest.bone_count().min(host.bone_count());
    moves(guest.scene)
        && !guest.scene.has_skinned_mesh()
        && host.scene.has_skinned_mesh()
        && (nearly_fits || is_bare_creature(guest))
}

fn stranded(guest: &ModelFile, nearest: &ModelFile, cause: &str) -> SourceError {
    let message = format!(
        "its clips play on no character; the nearest is {}, but {cause}; if both are human, give both the `rigType` \
         \"humanoid\", or else set this file's `rig` to a character or to \"own\"",
        nearest.name
    );
    SourceError::new(&guest.scene.file, Place::File, message)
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
        Bond::new(&SharedNodes::new(&skeletons[at], &skeletons[target]))
    } else {
        Err("each keeps its own axes, and they differ".into())
    };
    let cure = "if both are human, give both the `rigType` \"humanoid\"";
    let bond = bond.map_err(|why| format!("{} cannot play on {}, since {why}; {cure}", guest.name, host.name))?;
    if let Some(&first) = bond.strays.first() {
        let (count, first) = (bond.strays.len(), &guest.scene.nodes[first].name);
        let mut message =
            format!("{} lacks {count} of its joints, such as `{first}`, so their movement is lost", host.name);
        if guest.humanoid.is_some() != host.humanoid.is_some() {
            message += "; to retarget it, give both files the `rigType` \"humanoid\"";
        }
        warnings.push(SourceError::new(&guest.scene.file, Place::File, message));
    }
    Ok(Route::Bind(target, bond))
}
