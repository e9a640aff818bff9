//! Banks through the asset server: loading, baking, processing and hot reload.

use crate::server::{ARMY, Game, app_with};
use bevy::asset::LoadState;
use bevy::prelude::*;
use bevy_throng::prelude::*;
use bevy_throng::throng::Bank;
use std::{fs, path::Path};
use throng_sandbox::army::characters::footman;

fn unit_file(walk: &str) -> String {
    format!(
        "model = '../models/footman.glb'\nwalk_speed = 1.5\n[states]\nidle = 'Idle'\nwalk = '{walk}'\n\
         attack_melee = {{ clip = 'Attack_Cut', event = 0.5 }}"
    )
}

/// An asset folder with `units/guard.unit.toml` and its model.
fn art(folder: &Path) -> Result<AssetPlugin> {
    for (path, bytes) in [("units/guard.unit.toml", unit_file("Walk").into()), ("models/footman.glb", footman())] {
        fs::create_dir_all(folder.join(path).parent().unwrap())?;
        fs::write(folder.join(path), bytes)?;
    }
    Ok(AssetPlugin { file_path: folder.display().to_string(), watch_for_changes_override: Some(false), ..default() })
}

fn load(app: &mut App, path: &'static str) -> Result<Handle<BankAsset>, String> {
    let server = app.world().resource::<AssetServer>().clone();
    let handle = server.load(path);
    app.wait_for(path, |_| matches!(server.load_state(&handle), LoadState::Loaded | LoadState::Failed(_)));
    match server.load_state(&handle) {
        LoadState::Failed(error) => Err(error.to_string()),
        _ => Ok(handle),
    }
}

fn bank(app: &mut App, path: &'static str) -> Result<Bank, String> {
    let handle = load(app, path)?;
    Ok(Bank::clone(app.world().resource::<Assets<BankAsset>>().get(&handle).unwrap()))
}

#[test]
fn a_bank_a_unit_file_and_a_model_load_and_faults_are_named() -> Result {
    let folder = tempfile::tempdir()?;
    let mut app = app_with(art(folder.path())?);
    let whole = throng_baker::Baker::new().input(folder.path()).bake()?;
    let mut damaged = ARMY.bytes().to_vec();
    *damaged.last_mut().unwrap() ^= 1;
    fs::write(folder.path().join("army.throng"), ARMY.bytes())?;
    fs::write(folder.path().join("damaged.throng"), damaged)?;
    fs::write(folder.path().join("units/limping.unit.toml"), unit_file("Wlak"))?;
    fs::write(folder.path().join("escaping.unit.toml"), unit_file("Walk"))?;

    assert_eq!(bank(&mut app, "army.throng")?.content_hash(), ARMY.content_hash());
    assert_eq!(bank(&mut app, "units/guard.unit.toml")?.bytes(), whole.bytes());
    bank(&mut app, "models/footman.glb")?.rig("models/footman.glb")?;
    for (path, words) in [
        ("damaged.throng", "damaged"),
        ("units/limping.unit.toml", "units/limping.unit.toml:5"),
        ("escaping.unit.toml", "outside"),
    ] {
        let error = bank(&mut app, path).unwrap_err();
        assert!(error.contains(words), "{error}");
    }
    Ok(())
}

#[test]
fn the_processor_stores_a_unit_file_as_its_bank() -> Result {
    let (folder, processed) = (tempfile::tempdir()?, tempfile::tempdir()?);
    let mut app = app_with(AssetPlugin {
        mode: AssetMode::Processed,
        use_asset_processor_override: Some(true),
        processed_file_path: processed.path().display().to_string(),
        ..art(folder.path())?
    });
    let loaded = bank(&mut app, "units/guard.unit.toml")?;
    loaded.unit("units/guard")?;
    assert_eq!(fs::read(processed.path().join("units/guard.unit.toml"))?, loaded.bytes());
    Ok(())
}

#[derive(Resource, Default)]
struct Reloads(usize);

#[test]
fn saving_a_source_reloads_the_bank_and_actors_keep_their_states() -> Result {
    let folder = tempfile::tempdir()?;
    let mut app = app_with(AssetPlugin { watch_for_changes_override: Some(true), ..art(folder.path())? });
    app.record::<ActorHit>();
    app.init_resource::<Reloads>().add_observer(|_: On<BankReloaded>, mut reloads: ResMut<Reloads>| reloads.0 += 1);
    let handle = load(&mut app, "units/guard.unit.toml")?;
    let crowd = app.world_mut().spawn(CrowdBank(handle.clone())).id();
    let [walker, fighter] = [(); 2].map(|()| app.world_mut().spawn(Actor::unit(crowd, "units/guard")).id());
    app.frame(default());
    let melee = app.crowd(crowd).bank().name("attack_melee")?;
    app.order(move |orders| {
        orders.unit(walker).walk(1.5)?;
        orders.unit(fighter).attack(melee, Attack::every(ms(1000)).first_hit_in(ms(777)))?;
        Ok(())
    });
    app.turns(5);
    let (clip, phase) = app.playing(walker);
    assert!(clip.ends_with("#Walk") && phase > 0.2);

    fs::write(folder.path().join("units/guard.unit.toml"), unit_file("Run"))?;
    app.wait_for("the unit file's reload", |world| world.resource::<Reloads>().0 == 1);
    app.frame(default());
    assert!(app.playing(walker).0.ends_with("#Run") && (app.playing(walker).1 - phase).abs() < 1e-3);

    // The model is only referred to. Its mesh gets another name of the same length.
    let mut model = footman();
    let places: Vec<_> = (0..model.len()).filter(|&at| model[at..].starts_with(b"\"Helmet\"")).collect();
    places.into_iter().for_each(|at| model[at + 1] = b'V');
    fs::write(folder.path().join("models/footman.glb"), model)?;
    app.wait_for("the model's reload", |world| world.resource::<Reloads>().0 == 2);
    app.crowd(crowd).bank().mesh("models/footman.glb#Velmet")?;

    // A bank that lacks the unit is refused, and the game goes on with the last good one.
    app.world_mut().resource_mut::<Assets<BankAsset>>().insert(&handle, ARMY.clone().into())?;
    app.turns(15);
    let hits = app.recorded::<ActorHit>().iter().map(|hit| (hit.entity, hit.time.as_micros()));
    assert_eq!(Vec::from_iter(hits), [(fighter, 777_000), (fighter, 1_777_000)]);
    assert_eq!(app.world().resource::<Reloads>().0, 2);
    Ok(())
}
