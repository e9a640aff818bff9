//! A scenario's commands for any actor, whatever its body and its driver: time scale, hosts, aims, props and meshes.

use super::cast::Cast;
use super::command::Matrix;
use super::file::Entry;
use crate::Outcome;
use serde::Deserialize;
use throng::{Aim, Bank, Prop, Socket, Transform};

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Command {
    SetTimeScale { scale: f32 },
    Attach { to: String, point: Option<String>, model: Option<u16>, matrix: Option<Matrix> },
    Detach {},
    Aim(WrittenAim),
    AddProp(WrittenProp),
    RemoveProp(WrittenProp),
    Hide { prop: Option<String>, mesh: Option<String> },
    Show { prop: Option<String>, mesh: Option<String> },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WrittenAim {
    joint: Option<String>,
    model: Option<u16>,
    yaw_degrees: Option<f32>,
    pitch_degrees: Option<f32>,
    towards: Option<[f32; 3]>,
    resting_yaw_degrees: Option<f32>,
    yaw_limits_degrees: Option<[f32; 2]>,
    pitch_limits_degrees: Option<[f32; 2]>,
    degrees_per_second: Option<f32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WrittenProp {
    /// An actor file.
    prop: Option<String>,
    mesh: Option<String>,
    point: Option<String>,
    model: Option<u16>,
    matrix: Option<Matrix>,
}

impl Command {
    /// The name of the actor that it attaches to.
    pub fn host(&self) -> Option<&str> {
        if let Self::Attach { to, .. } = self { Some(to) } else { None }
    }

    /// Whether it names one of its own actor's models by number.
    pub fn names_a_model(&self) -> bool {
        match self {
            Self::Aim(WrittenAim { model, .. })
            | Self::AddProp(WrittenProp { model, .. })
            | Self::RemoveProp(WrittenProp { model, .. }) => model.is_some(),
            _ => false,
        }
    }
}

pub fn give(cast: &mut Cast, &Entry { ref actor, time, .. }: &Entry, command: &Command) -> Outcome {
    let host = command.host().map(|name| cast.member(name, time).map(|(host, _)| host.id)).transpose()?;
    let (member, crowd) = cast.member(actor, time)?;
    let bank = &crowd.bank().clone();
    let mut commands = crowd.actor(member.id)?.at(time);
    match (command, host) {
        (Command::SetTimeScale { scale }, _) => {
            commands.set_time_scale(*scale)?;
            member.own_time.set_scale(time, *scale);
        }
        (Command::Attach { point, model, matrix, .. }, Some(host)) => {
            commands.attach(host, socket(bank, point, *model, *matrix)?)?;
            member.host = Some(host);
        }
        (Command::Attach { .. } | Command::Detach {}, _) => {
            commands.detach()?;
            member.host = None;
        }
        (Command::Aim(aim), _) => _ = commands.aim(aim.make(bank)?)?,
        (Command::AddProp(written), _) => {
            commands.add_prop(file_or_mesh(bank, &written.prop, &written.mesh)?, written.socket(bank)?)?;
            member.has_added_props = true;
            member.reshape(time);
        }
        (Command::RemoveProp(written), _) => {
            commands.remove_prop(file_or_mesh(bank, &written.prop, &written.mesh)?, written.socket(bank)?)?;
            member.reshape(time);
        }
        (Command::Hide { prop, mesh }, _) => _ = commands.hide(file_or_mesh(bank, prop, mesh)?)?,
        (Command::Show { prop, mesh }, _) => _ = commands.show(file_or_mesh(bank, prop, mesh)?)?,
    }
    member.touched_at = Some(time);
    Ok(())
}

/// With no point, it is the model's origin.
fn socket(bank: &Bank, point: &Option<String>, model: Option<u16>, matrix: Option<Matrix>) -> Outcome<Socket> {
    let socket = point.as_deref().map(|point| bank.name(point)).transpose()?.map_or(Socket::ORIGIN, Socket::new);
    let socket = model.map_or(socket, |model| socket.on_model(model));
    Ok(matrix.map_or(socket, |matrix| socket.offset(Transform::from_array(matrix))))
}

/// What an aim turns: a joint, or else a whole prop.
pub fn aim_at(bank: &Bank, joint: &Option<String>, model: Option<u16>) -> Outcome<Aim> {
    Ok(match (joint, model) {
        (Some(joint), None) => Aim::joint(bank.name(joint)?),
        (Some(joint), Some(model)) => Aim::joint(bank.name(joint)?).on_model(model),
        (None, Some(model)) => Aim::prop(model),
        (None, None) => return Err("it needs `joint`, or `model` alone for a whole prop".into()),
    })
}

impl WrittenAim {
    fn make(&self, bank: &Bank) -> Outcome<Aim> {
        let aim = aim_at(bank, &self.joint, self.model)?.resting_yaw(self.resting_yaw_degrees.unwrap_or(0.0));
        let aim = match (self.towards, self.yaw_degrees, self.pitch_degrees) {
            (None, yaw, pitch) => aim.yaw(yaw.unwrap_or(0.0)).pitch(pitch.unwrap_or(0.0)),
            (Some(direction), None, None) => aim.towards(direction),
            _ => return Err("`towards` takes the place of `yaw_degrees` and `pitch_degrees`; give it or them".into()),
        };
        let aim = self.yaw_limits_degrees.map_or(aim, |[least, most]| aim.yaw_within(least, most));
        let aim = self.pitch_limits_degrees.map_or(aim, |[least, most]| aim.pitch_within(least, most));
        Ok(self.degrees_per_second.map_or(aim, |speed| aim.speed(speed)))
    }
}

fn file_or_mesh(bank: &Bank, file: &Option<String>, mesh: &Option<String>) -> Outcome<Prop> {
    Ok(match (file, mesh) {
        (Some(file), None) => bank.model(file)?.into(),
        (None, Some(mesh)) => bank.mesh(mesh)?.into(),
        _ => return Err("it needs one of `prop`, an actor file, and `mesh`".into()),
    })
}

impl WrittenProp {
    fn socket(&self, bank: &Bank) -> Outcome<Socket> {
        socket(bank, &self.point, self.model, self.matrix)
    }
}
