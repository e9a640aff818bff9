//! One list of a type's fields says how it is copied and how much memory it holds, so neither can forget a field.

use super::pool::reserve_total;

/// Heap memory that is kept from one turn or frame to the next.
pub(crate) trait Memory {
    /// The bytes that it holds, used or not.
    fn memory(&self) -> usize;

    /// Makes as much room as `other` has.
    fn reserve_like(&mut self, _other: &Self) {}
}

/// Gives each as much room as any has.
pub(crate) fn even_out(all: &mut [impl Memory]) {
    if let Some((first, others)) = all.split_first_mut() {
        others.iter().for_each(|other| first.reserve_like(other));
        others.iter_mut().for_each(|other| other.reserve_like(first));
    }
}

impl Memory for () {
    fn memory(&self) -> usize {
        0
    }
}

impl<T> Memory for Vec<T> {
    fn memory(&self) -> usize {
        self.capacity() * size_of::<T>()
    }

    fn reserve_like(&mut self, other: &Self) {
        reserve_total(self, other.capacity());
    }
}

impl<T> Memory for std::collections::VecDeque<T> {
    fn memory(&self) -> usize {
        self.capacity() * size_of::<T>()
    }

    fn reserve_like(&mut self, other: &Self) {
        self.reserve_exact(other.capacity().saturating_sub(self.len()));
    }
}

impl<T> Memory for std::collections::BinaryHeap<T> {
    fn memory(&self) -> usize {
        self.capacity() * size_of::<T>()
    }

    fn reserve_like(&mut self, other: &Self) {
        self.reserve_exact(other.capacity().saturating_sub(self.len()));
    }
}

/// Working memory that is taken out of its owner while it is in use. Moving only a pointer back does not wait for the stores
/// that have just been made, as moving its lists would.
impl<T: Memory> Memory for Option<Box<T>> {
    fn memory(&self) -> usize {
        self.as_ref().map_or(0, |own| size_of::<T>() + own.memory())
    }

    fn reserve_like(&mut self, other: &Self) {
        if let (Some(own), Some(other)) = (self, other) {
            own.reserve_like(other);
        }
    }
}

/// A bank is shared, so it counts towards nothing that uses it.
impl Memory for crate::Bank {
    fn memory(&self) -> usize {
        0
    }
}

/// Implements [`Memory`] for working memory, which is never copied, by naming the fields that hold any.
macro_rules! memory {
    ($name:ident $(<$item:ident>)?: $($field:ident),*) => {
        impl $(<$item>)? $crate::core::state::Memory for $name $(<$item>)? {
            fn memory(&self) -> usize {
                0 $(+ $crate::core::state::Memory::memory(&self.$field))*
            }

            fn reserve_like(&mut self, other: &Self) {
                $($crate::core::state::Memory::reserve_like(&mut self.$field, &other.$field);)*
            }
        }
    };
}
pub(crate) use memory;

/// Implements `Clone` and [`Memory`] from a list of all a type's fields: first those that hold heap memory, and after
/// `inline:` those that are `Copy`. Unlike a derived one, its `clone_from` reuses the target's memory.
///
/// After `afresh if` comes a test of the target and the source, for when the target should let its memory go instead.
/// After `setting:` comes a field that `clone` copies, and that `clone_from` leaves as it is.
macro_rules! state {
    (
        $name:ident $(<$item:ident>)?: $($field:ident),*
        $(; inline: $($inline:ident),*)?
        $(; afresh if |$own:ident, $source:ident| $test:expr $(; setting: $setting:ident)?)?
    ) => {
        $crate::core::state::memory!($name $(<$item>)?: $($field),*);

        impl $(<$item: Copy>)? Clone for $name $(<$item>)? {
            fn clone(&self) -> Self {
                Self { $($field: self.$field.clone(),)* $($($inline: self.$inline,)*)? $($($setting: self.$setting.clone(),)?)? }
            }

            fn clone_from(&mut self, source: &Self) {
                $(
                    let ($own, $source) = (&*self, source);
                    if $test {
                        return *self = Self { $($setting: self.$setting.clone(),)? ..source.clone() };
                    }
                )?
                $(self.$field.clone_from(&source.$field);)*
                $($(self.$inline = source.$inline;)*)?
            }
        }
    };
}
pub(crate) use state;
