//! The RTS example's battle, played with no window.

#[path = "../../examples/rts/battle.rs"]
mod battle;
#[path = "../../examples/rts/field.rs"]
mod field;

use crate::server::{Game, app};
use bevy_throng::Refused;

#[test]
fn red_advances_arrows_fly_and_both_sides_lose_soldiers() {
    let mut app = app();
    app.add_plugins(battle::Battle { soldiers: 120 }).record::<Refused>();
    let mut most_missiles = 0;
    for _ in 0..300 {
        app.turns(1);
        most_missiles = most_missiles.max(app.world_mut().query::<&battle::Missile>().iter(app.world()).count());
    }
    let mut alive = [0; 2];
    app.world_mut().query::<&battle::Soldier>().iter(app.world()).for_each(|soldier| alive[soldier.team] += 1);
    assert!(most_missiles > 3 && alive.iter().all(|&count| count < 55), "{most_missiles} missiles, {alive:?} alive");
    assert!(app.recorded::<Refused>().is_empty());
}
