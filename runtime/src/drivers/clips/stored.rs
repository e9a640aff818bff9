//! Commands for clips in a snapshot, and their layers in a patched bank.

use super::control::{ClipCommand, IfPlaying, Others, Start, Timing, Which, choose_reporters, set_pace, share_phase};
use crate::core::clock::{AttackTimer, CheckedAttack, Wrap, transfer_hit_phase, transfer_repeat};
use crate::core::layer::{self, Layer};
use crate::core::snapshot::{Archive, Need, Table};
use crate::core::time::MILLION;
use crate::drivers::Turn;
use crate::span::{FIRST_DERIVED, Masks, transfer_ending};
use crate::{Result, Stage};
use throng_formats::bank::{MAX_DURATION_US, NONE, Tables};

const FASTEST: i32 = 1000 * MILLION;

impl ClipCommand {
    pub const BLANK: Self = Self::Stop(Which { stage: Stage::BASE, clip: NONE }, 0);

    /// `rig` is the one that its clip must have, if that is known.
    pub fn transfer(&mut self, a: &mut Archive, masks: &Masks, rig: Option<u32>) -> Result<()> {
        let which = Which { stage: Stage::BASE, clip: NONE };
        let (timing, stage, wrap, if_playing) = (Timing::Free, Stage::BASE, Wrap::Loop, IfPlaying::CarryOn);
        let start =
            Start { clip: NONE, rate: 0, weight: 0, from: 0, mask: 0, timing, stage, wrap, if_playing, ending: 0 };
        let start = Self::Start { start, fade: 0, others: Others::Stay };
        let blanks = [
            ("start", start),
            ("stop", Self::BLANK),
            ("rate", Self::Rate(which, 0)),
            ("seek", Self::Seek(which, 0)),
            ("repeat", Self::Repeat(0)),
        ];
        a.variant("action", self, &blanks)?;
        let which = match self {
            Self::Repeat(repeat) => return transfer_repeat(a, repeat),
            Self::Start { start, fade, others } => {
                a.integer("fade", fade, 0..=MAX_DURATION_US)?;
                a.choice("others", others, &[("stay", Others::Stay), ("fade_out", Others::FadeOut)])?;
                return start.transfer(a, masks, rig);
            }
            Self::Stop(which, time) | Self::Seek(which, time) => {
                a.integer("time", time, 0..=MAX_DURATION_US).map(|()| which)?
            }
            Self::Rate(which, rate) => a.integer("rate", rate, -FASTEST..=FASTEST).map(|()| which)?,
        };
        which.stage.transfer(a)?;
        a.refer("clip", Table::CLIP, &mut which.clip, Need::IfThere)
    }
}

impl Start {
    fn transfer(&mut self, a: &mut Archive, masks: &Masks, rig: Option<u32>) -> Result<()> {
        a.refer("clip", Table::CLIP, &mut self.clip, Need::Always)?;
        let own = a.t.clips[self.clip as usize].rig;
        a.ensure(rig.is_none_or(|rig| rig == own), "the clip is not for the actor's rig")?;
        let mut mask = self.mask.into();
        masks.transfer_number(a, &mut mask, own)?;
        a.ensure(mask < FIRST_DERIVED, "the mask is not the game's")?;
        self.mask = mask as u16;
        a.integer("rate", &mut self.rate, -FASTEST..=FASTEST)?;
        a.integer("weight", &mut self.weight, 0..=FASTEST)?;
        a.integer("from", &mut self.from, 0..=NONE)?;
        self.stage.transfer(a)?;
        self.wrap.transfer(a)?;
        let words =
            [("carry_on", IfPlaying::CarryOn), ("restart", IfPlaying::Restart), ("overlap", IfPlaying::Overlap)];
        a.choice("if_playing", &mut self.if_playing, &words)?;
        let blanks = [
            ("free", Timing::Free),
            ("in_phase", Timing::InPhase),
            ("attack", Timing::Attack(CheckedAttack::BLANK, 0)),
        ];
        a.variant("timing", &mut self.timing, &blanks)?;
        if let Timing::Attack(swing, hit_phase) = &mut self.timing {
            swing.transfer(a)?;
            transfer_hit_phase(a, self.clip, hit_phase)?;
        }
        transfer_ending(a, &mut self.ending)
    }
}

/// As [`DriverStates::resume`](crate::drivers::DriverStates::resume), for the band that is in hand.
pub(crate) fn resume(is_patched: bool, turn: &mut Turn) -> Result<i64, &'static str> {
    turn.draft_layers();
    if !turn.attack.is_on() && turn.draft.iter().any(|layer| layer.timing == layer::Timing::ATTACK) {
        return Err("a layer's attack is missing");
    }
    if !is_patched {
        return Ok(turn.next_due());
    }
    refit(turn.t, turn.draft, turn.attack, turn.now);
    turn.commit_layers();
    Ok(turn.settle())
}

/// Gives the layers the lengths and markers that their clips have now, at the phases that they had.
fn refit(t: &Tables, layers: &mut [Layer], swing: &AttackTimer, now: i64) {
    for place in 0..layers.len() {
        let layer = &mut layers[place];
        match layer.timing {
            layer::Timing::ATTACK => layer.clock = swing.rejoin(layer.clock, now, swing.hit_phase),
            layer::Timing::IN_PHASE => {
                let sum = layer.sum();
                share_phase(t, layers, sum, now);
            }
            _ if layer.is_live() => set_pace(t, layer, now, layer.own_rate()),
            _ => {}
        }
    }
    choose_reporters(t, layers, swing);
}
