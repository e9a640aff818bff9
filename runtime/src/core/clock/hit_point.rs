//! The place in a clip that attack timing puts on the hits.

use crate::core::time::short_micros;
use crate::{Bank, Error, ErrorKind, Name, Result};
use std::time::Duration;
use throng_formats::bank::{Clip, Marker, PHASE_ONE};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum HitPoint {
    Event,
    Marker(Name),
    Time(Duration),
}

impl HitPoint {
    pub fn phase(self, bank: &Bank, clip: &Clip) -> Result<u32> {
        let t = bank.tables();
        let mut markers = clip.markers.of(t.markers).iter();
        let (found, lacking) = match self {
            HitPoint::Event => {
                (markers.find(|marker| marker.kind == Marker::EVENT).map(|marker| marker.phase), "event")
            }
            HitPoint::Marker(name) => {
                let name = name.checked(bank)?;
                (markers.find(|marker| marker.name == name).map(|marker| marker.phase), t.name(name))
            }
            HitPoint::Time(time) => match u64::from(short_micros("the hit's time", time)?) {
                micros if micros <= clip.duration_us.into() => {
                    return Ok((micros * u64::from(PHASE_ONE) / u64::from(clip.duration_us.max(1))) as u32);
                }
                _ => {
                    return Err(Error::argument(format_args!(
                        "the hit at {time:?} is past the end of `{}`",
                        t.name(clip.name)
                    )));
                }
            },
        };
        found.ok_or_else(|| {
            let message = format!(
                "clip `{}` has no `{lacking}` marker to put on the hits; bake one, or give the hit's time",
                t.name(clip.name)
            );
            Error::new(ErrorKind::UnknownName, message)
        })
    }
}
