//! Masks: a weight for each joint of a rig.

use crate::{Crowd, Error, ErrorKind, Result, RigId};
use throng_formats::bank::{BLOCK, NO_PARENT, RowValues};
use throng_formats::nearest_name;

/// A weight for each joint of a rig, from [`Crowd::add_mask`]. It lasts as long as its crowd.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MaskId(u16);

impl MaskId {
    /// What a layer stores, if the mask is one of the crowd's and fits the rig.
    pub(super) fn checked(self, crowd: &Crowd, rig: u32) -> Result<u16> {
        match crowd.mask_rigs.get(usize::from(self.0)) {
            None => Err(Error::new(ErrorKind::ForeignHandle, "the mask is another crowd's")),
            Some(&own) if own != rig => Err(Error::new(ErrorKind::WrongRig, "the mask was made for another rig")),
            Some(_) => Ok(self.0 + 1),
        }
    }
}

impl Crowd {
    /// Makes a mask. A joint takes the weight of itself or its nearest listed ancestor, and otherwise 0, so
    /// `[("Spine", 1.0)]` is the upper body. The same weights give the same mask again.
    ///
    /// # Errors
    /// If the rig has no joint of a name, a weight is not from 0 to 1, or the crowd has 65,535 masks.
    pub fn add_mask(&mut self, rig: RigId, weights: &[(&str, f32)]) -> Result<MaskId> {
        let (t, rig) = (self.bank.tables(), rig.checked(&self.bank)?);
        let (record, id) = (&t.rigs[rig as usize], self.mask_rigs.len());
        let joints = record.joints.of(t.joints);
        let names = || joints.iter().map(|joint| t.name(joint.name));
        let mut listed = vec![None; joints.len()];
        for &(name, weight) in weights {
            let joint = names().position(|own| own == name).ok_or_else(|| {
                let (rig, nearest) = (t.name(record.name), nearest_name(name, names()).unwrap_or_default());
                Error::new(
                    ErrorKind::UnknownName,
                    format_args!("rig `{rig}` has no joint `{name}`; the nearest is `{nearest}`"),
                )
            })?;
            if !(0.0..=1.0).contains(&weight) {
                return Err(Error::argument(format_args!(
                    "the weight of `{name}` is {weight}; it must be from 0 to 1"
                )));
            }
            listed[joint] = Some(weight);
        }
        let mut rows = vec![RowValues::default(); record.blocks as usize];
        for (place, joint) in joints.iter().enumerate() {
            if joint.parent != NO_PARENT {
                listed[place] = listed[place].or(listed[usize::from(joint.parent)]);
            }
            rows[usize::from(joint.slot) / BLOCK].0[usize::from(joint.slot) % BLOCK] = listed[place].unwrap_or(0.0);
        }
        let is_same =
            |(&own, &first): (&u32, &u32)| own == rig && self.span.mask_rows[first as usize..].starts_with(&rows);
        if let Some(same) = self.mask_rigs.iter().zip(&self.span.masks).position(is_same) {
            return Ok(MaskId(same as u16));
        }
        if id == usize::from(u16::MAX) {
            return Err(Error::argument("a crowd has 65,535 different masks at most"));
        }
        self.mask_rigs.push(rig);
        self.span.masks.push(self.span.mask_rows.len() as u32);
        self.span.mask_rows.extend(rows);
        Ok(MaskId(id as u16))
    }
}
