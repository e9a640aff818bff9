//! Fields that many actors have alike are written once, as a record, and are read and checked once.

use super::archive::{Archive, Way};
use super::wire::Form;
use super::writer::{Content, Identity};
use crate::Result;
use bytemuck::{Pod, bytes_of, bytes_of_mut};

/// What a record describes. Each sort has one function for its fields, so what was read as one sort is never taken for another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sort {
    // References into the bank's tables.
    Name,
    Clip,
    Rig,
    Mesh,
    Unit,
    Model,
    Tree,
    Graph,
    HelperSet,
    /// One of the variant names of a body.
    Variant,
    /// One of the models of a body.
    BodyModel,
    /// The animation of a unit's layer.
    Animation,
    /// One word of a layer's flips.
    Flips,
}

impl Sort {
    pub(super) const COUNT: usize = Self::Flips as usize + 1;
}

/// Values of several words are spread over so many buckets.
const BUCKET_BITS: u32 = 14;

/// What a record was last read as, and the value that it gave.
pub(super) type Remembered = Option<(Sort, Content)>;

#[inline(always)]
fn content_of<T: Pod>(value: &T) -> Content {
    let mut content = Content::default();
    bytes_of_mut(&mut content)[..size_of::<T>()].copy_from_slice(bytes_of(value));
    content
}

/// A value of one word is an index into the bank, or `NONE`.
#[inline(always)]
pub(super) fn identity_of<T: Pod>(sort: Sort, value: &T) -> Identity {
    let content = content_of(value);
    let [low, high]: [u64; 2] = bytemuck::cast(content);
    let mixed = low.wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(high.wrapping_mul(0xbf58_476d_1ce4_e5b9));
    let bucket = if size_of::<T>() == 4 { content[0].wrapping_add(1) } else { (mixed >> (64 - BUCKET_BITS)) as u32 };
    Identity { sort: sort as usize, content, bucket: bucket as usize }
}

impl Archive<'_> {
    /// Has `fields` transfer a value of up to sixteen bytes, unless it has done so for an equal one. So its entries must follow
    /// from the value and the bank alone. The first of them has the `key`, and none is a list.
    ///
    /// In reading into a patched bank, `fields` is called every time, and so may depend on more.
    #[inline(always)]
    pub fn shared<T: Pod>(
        &mut self,
        key: &'static str,
        sort: Sort,
        value: &mut T,
        fields: impl FnOnce(&mut Self, &mut T) -> Result<()>,
    ) -> Result<()> {
        if self.starts_shared(key, Form::Shared)? { self.record(sort, value, fields) } else { fields(self, value) }
    }

    /// A list of such values. It writes those that are `written`, or appends up to `most` to those that are `read`.
    #[inline(always)]
    pub fn shared_list<T: Pod>(
        &mut self,
        (key, sort): (&'static str, Sort),
        mut written: impl ExactSizeIterator<Item = T>,
        (read, most): (&mut Vec<T>, usize),
        mut fields: impl FnMut(&mut Self, &mut T) -> Result<()>,
    ) -> Result<()> {
        let is_reading = self.is_reading();
        if !(is_reading || written.len() > 0) || !self.starts_shared(key, Form::SharedList)? {
            return self.repeat(key, written.len(), most, |a, _| {
                let mut value = written.next().unwrap_or(T::zeroed());
                fields(a, &mut value).map(|()| read.extend(is_reading.then_some(value)))
            });
        }
        match &mut self.way {
            Way::Out(writer) => {
                writer.number(written.len() as u64);
                while let Way::Out(writer) = &mut self.way
                    && let Some(mut value) = writer.refer_to_written(sort, &mut written)
                {
                    self.write_record(identity_of(sort, &value), |a| fields(a, &mut value))?;
                }
                Ok(())
            }
            Way::In(reader) => {
                let count = reader.number()?;
                self.ensure(count <= most as u64, "a list is too long")?;
                for place in 0..count {
                    let mut value = T::zeroed();
                    self.record(sort, &mut value, |a, value| {
                        a.path.0.push((key, Some(place)));
                        fields(a, value).map(|()| _ = a.path.0.pop())
                    })?;
                    read.push(value);
                }
                Ok(())
            }
            Way::Hashed(_) => Ok(()),
        }
    }

    /// Passes the start of an entry that refers to records. Tells whether there is one; if not, the fields stand in its place.
    #[inline(always)]
    fn starts_shared(&mut self, key: &'static str, form: Form) -> Result<bool> {
        match &mut self.way {
            Way::Out(writer) if !writer.is_in_record => writer.mark(key, form),
            Way::In(reader) => return Ok((reader.form_of(key)? == Some(form)).then(|| reader.pass()).is_some()),
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// The number of a record.
    #[inline(always)]
    fn record<T: Pod>(
        &mut self,
        sort: Sort,
        value: &mut T,
        fields: impl FnOnce(&mut Self, &mut T) -> Result<()>,
    ) -> Result<()> {
        match &mut self.way {
            Way::Out(writer) => {
                if writer.refer_to_written(sort, &mut std::iter::once(*value)).is_some() {
                    return self.write_record(identity_of(sort, value), |a| fields(a, value));
                }
            }
            Way::In(reader) => {
                let number = reader.short_number()?;
                match usize::try_from(number).ok().and_then(|place| self.remembered.get(place)) {
                    Some(Some((own, content))) if *own == sort => {
                        bytes_of_mut(value).copy_from_slice(&bytes_of(content)[..size_of::<T>()]);
                    }
                    _ => return self.read_record(number, sort, |a| fields(a, value).map(|()| content_of(value))),
                }
            }
            Way::Hashed(_) => {}
        }
        Ok(())
    }

    #[inline(never)]
    fn write_record(&mut self, identity: Identity, fields: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        if let Way::Out(writer) = &mut self.way {
            writer.begin_record();
        }
        fields(self)?;
        if let Way::Out(writer) = &mut self.way {
            let number = writer.end_record(identity);
            writer.number(number.into());
        }
        Ok(())
    }

    #[inline(never)]
    fn read_record(
        &mut self,
        number: u64,
        sort: Sort,
        fields: impl FnOnce(&mut Self) -> Result<Content>,
    ) -> Result<()> {
        let Way::In(reader) = &mut self.way else { return Ok(()) };
        let place = reader.enter_record(number)?;
        let content = fields(self);
        let Way::In(reader) = &mut self.way else { return Ok(()) };
        let is_whole = reader.is_at_end();
        reader.go_to(place);
        self.remembered[number as usize] = Some((sort, content?)).filter(|_| is_whole && !self.is_patched);
        self.ensure(is_whole, "a record has more fields")
    }
}
