//! What notes mean.

use super::{Alertness, EffectKind, Hand, Label, MeleeState, Movement, Pose, SoldierCommands, Sound};
use crate::drivers::tree::{AnimMode, OrientMode};
use crate::{Bank, Event, EventKind, Result, ms};

/// Longer than any note of the vocabulary.
const LONGEST: usize = 32;

/// What [`SoldierCommands::handle_note`] made of a note.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Heard {
    /// It ends the wait for its clip.
    Ending,
    /// It is in the vocabulary, and has had its effect.
    Known,
    /// It is the game's own.
    Custom,
}

/// A note's own text. Any other marker, and an end, goes by its kind.
pub(super) fn text<'a>(bank: &'a Bank, event: &Event) -> &'a str {
    let own = event.name.filter(|_| event.kind == EventKind::Note).and_then(|name| bank.text(name).ok());
    own.unwrap_or(event.kind.as_str())
}

impl SoldierCommands<'_> {
    /// Gives one of his tree's events the effect that the vocabulary has for it. Case, spaces and quotation marks in a
    /// note mean nothing here.
    ///
    /// # Errors
    /// As for every call.
    pub fn handle_note(&mut self, event: &Event) -> Result<Heard> {
        let (mut plain, mut length) = ([0; LONGEST], 0);
        let letters = text(self.crowd.bank(), event).bytes().filter(|byte| !b" \t\"'".contains(byte));
        for (place, letter) in plain.iter_mut().zip(letters) {
            (*place, length) = (letter.to_ascii_lowercase(), length + 1);
        }
        let now = std::mem::replace(&mut self.time, event.time);
        let heard = self.obey(std::str::from_utf8(&plain[..length]).unwrap_or_default());
        self.time = now;
        heard
    }

    fn obey(&mut self, note: &str) -> Result<Heard> {
        let own = &mut self.own.variables;
        let ground = own.ground;
        let sound = |front, ground, back| EffectKind::Sound(Sound { front, ground, back });
        match note {
            "end" | "finish" | "undefined" => {
                own.pose = if own.pose == Pose::Back { Pose::Crouch } else { own.pose };
                return Ok(Heard::Ending);
            }
            "anim_pose=stand" => self.take_pose(Pose::Stand)?,
            "anim_pose=crouch" => self.take_pose(Pose::Crouch)?,
            "anim_pose=back" => self.take_pose(Pose::Back)?,
            "anim_pose=prone" => self.take_pose(Pose::Prone)?,
            "anim_movement=stop" => own.movement = Movement::Stop,
            "anim_movement=walk" => own.movement = Movement::Walk,
            "anim_movement=run" => own.movement = Movement::Run,
            "anim_alertness=casual" => own.alertness = Alertness::Casual,
            "anim_alertness=alert" | "anim_aiming=0" => own.alertness = Alertness::Alert,
            "anim_alertness=aiming" | "anim_aiming=1" => own.alertness = Alertness::Aiming,
            "anim_gunhand=left" => self.put_gun(Hand::Left),
            "anim_gunhand=right" => self.put_gun(Hand::Right),
            "anim_gunhand=none" => self.put_gun(Hand::None),
            "anim_melee=left" => own.melee_state = MeleeState::Left,
            "anim_melee=right" => own.melee_state = MeleeState::Right,
            "gravityon" => self.tree()?.set_anim_mode(AnimMode::Gravity).map(drop)?,
            "gravityoff" => self.tree()?.set_anim_mode(AnimMode::NoGravity).map(drop)?,
            "footstep" | "step" => self.emit(sound("step_run_", ground, "")),
            "footscrape" => self.emit(sound("step_scrape_", ground, "")),
            "bodyfalllarge" => self.emit(sound("bodyfall_", ground, "_large")),
            "bodyfallsmall" => self.emit(sound("bodyfall_", ground, "_small")),
            // Existing art was made for these two being crossed.
            "swishsmall" => self.emit(sound("melee_swing_large", Label::NONE, "")),
            "swishlarge" => self.emit(sound("melee_swing_small", Label::NONE, "")),
            "rechamber" => own.needs_to_rechamber = false,
            "reloaddone" => {
                own.needs_to_rechamber = false;
                self.emit(EffectKind::Refill);
            }
            "dropgun" => {
                own.gun_hand = Hand::None;
                self.emit(EffectKind::DropGun);
            }
            "swaptaghelmettotagleft" if own.has_helmet => self.emit(EffectKind::MoveHelmet),
            "swaptaghelmettotagleft" | "attachclipright" | "detachclipright" => {}
            _ => return Ok(Heard::Custom),
        }
        Ok(Heard::Known)
    }

    fn take_pose(&mut self, pose: Pose) -> Result<()> {
        if pose == Pose::Prone {
            self.enter_prone(ms(1000))?;
        } else if self.own.variables.pose == Pose::Prone {
            self.tree()?.exit_prone(ms(1000))?;
            if pose != Pose::Back {
                self.tree()?.set_orient_mode(OrientMode::Default)?;
            }
        }
        self.own.variables.pose = pose;
        Ok(())
    }
}
