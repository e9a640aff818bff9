//! Reads the arguments whose type a script may choose: one value or an array of them, and dictionaries of options.

use crate::convert::duration;
use crate::refusal::{Answer, Refusal, refuse};
use godot::meta::GodotImmutable;
use godot::prelude::*;
use std::time::Duration;

/// None for a variant of another type. The bindings alone would turn anything into a packed array, if only an empty one.
pub fn exactly<T: FromGodot + ToGodot + Default>(variant: &Variant) -> Option<T> {
    (variant.get_type() == T::default().to_variant().get_type()).then(|| variant.try_to().ok())?
}

/// What a script can give for one actor, or in an array for many.
pub trait Value: Sized + Clone {
    /// As GDScript calls it.
    const NAME: &str;

    fn one(variant: &Variant) -> Option<Self>;

    /// From one of its packed arrays.
    fn packed(_: &Variant) -> Option<Vec<Self>> {
        None
    }
}

macro_rules! plain_values {
    ($($value:ty, $name:literal $(, $packed:ty)?;)*) => {$(
        impl Value for $value {
            const NAME: &str = $name;

            fn one(variant: &Variant) -> Option<Self> {
                variant.try_to().ok()
            }

            $(fn packed(variant: &Variant) -> Option<Vec<Self>> {
                exactly::<$packed>(variant).map(|array| array.to_vec())
            })?
        }
    )*};
}

plain_values! {
    i64, "int", PackedInt64Array;
    Vector2, "Vector2", PackedVector2Array;
    Vector3, "Vector3", PackedVector3Array;
    Color, "Color", PackedColorArray;
    Transform3D, "Transform3D";
}

impl Value for f64 {
    const NAME: &str = "float";

    fn one(variant: &Variant) -> Option<Self> {
        match variant.get_type() {
            VariantType::INT => i64::one(variant).map(|whole| whole as f64),
            _ => variant.try_to().ok(),
        }
    }

    fn packed(variant: &Variant) -> Option<Vec<Self>> {
        match exactly::<PackedFloat32Array>(variant) {
            Some(singles) => Some(singles.as_slice().iter().copied().map(f64::from).collect()),
            None => exactly::<PackedFloat64Array>(variant).map(|doubles| doubles.to_vec()),
        }
    }
}

impl Value for bool {
    const NAME: &str = "bool";

    fn one(variant: &Variant) -> Option<Self> {
        variant.try_to().ok()
    }

    fn packed(variant: &Variant) -> Option<Vec<Self>> {
        Some(exactly::<PackedByteArray>(variant)?.as_slice().iter().map(|&byte| byte != 0).collect())
    }
}

impl Value for String {
    const NAME: &str = "String";

    fn one(variant: &Variant) -> Option<Self> {
        matches!(variant.get_type(), VariantType::STRING | VariantType::STRING_NAME).then(|| variant.to_string())
    }

    fn packed(variant: &Variant) -> Option<Vec<Self>> {
        Some(exactly::<PackedStringArray>(variant)?.as_slice().iter().map(GString::to_string).collect())
    }
}

/// One value of exactly that type. `what` names the argument.
pub fn one<T: Value>(variant: &Variant, what: &str) -> Answer<T> {
    T::one(variant).ok_or_else(|| Refusal(format!("`{what}` must be of type {}, not {}", T::NAME, type_name(variant))))
}

fn type_name(variant: &Variant) -> GString {
    godot::global::type_string(variant.get_type().ord().into())
}

/// One value for all actors, or one for each.
pub enum Values<T> {
    Same(T),
    Each(Vec<T>),
}

impl<T: Value> Values<T> {
    pub fn read(variant: &Variant, what: &str) -> Answer<Self> {
        if let Some(values) = T::one(variant).map(Self::Same).or_else(|| T::packed(variant).map(Self::Each)) {
            return Ok(values);
        }
        let Ok(array) = variant.try_to::<AnyArray>() else {
            refuse!("`{what}` must be of type {}, or an array of those, not {}", T::NAME, type_name(variant));
        };
        array.iter_shared().map(|item| one(&item, what)).collect::<Answer<_>>().map(Self::Each)
    }

    /// As [`read`](Self::read), for so many actors.
    pub fn read_for(count: usize, variant: &Variant, what: &str) -> Answer<Self> {
        match Self::read(variant, what)? {
            Self::Each(values) if values.len() != count => {
                refuse!("`{what}` has {} values, but there are {count} actors", values.len())
            }
            values => Ok(values),
        }
    }

    pub fn as_slice(&self) -> &[T] {
        match self {
            Self::Same(value) => std::slice::from_ref(value),
            Self::Each(values) => values,
        }
    }

    /// The value of the actor at a place in the list.
    pub fn at(&self, place: usize) -> T {
        match self {
            Self::Same(value) => value.clone(),
            Self::Each(values) => values[place].clone(),
        }
    }

    /// As [`at`](Self::at), for an argument that may have been refused.
    pub fn pick(values: &Answer<Self>, place: usize) -> Answer<T> {
        values.as_ref().map(|values| values.at(place)).map_err(Refusal::clone)
    }
}

/// A dictionary of a call's rarer arguments.
#[derive(Clone, Debug, Default, GodotConvert)]
#[godot(transparent)]
pub struct Options(pub VarDictionary);

// SAFETY: A default is an empty dictionary that has been made read-only, so no clone of it can change it.
unsafe impl GodotImmutable for Options {
    fn into_runtime_immutable(self) -> Self {
        Self(self.0.into_read_only())
    }
}

impl Options {
    /// Refuses a key that the call does not know, since a misspelt option would otherwise do nothing in silence.
    pub fn allow(&self, keys: &[&str]) -> Answer {
        match self.0.keys_shared().map(|key| key.to_string()).find(|key| !keys.contains(&key.as_str())) {
            Some(key) => refuse!("there is no option `{key}`; this call has {}", keys.join(", ")),
            None => Ok(()),
        }
    }

    pub fn variant(&self, key: &str) -> Option<Variant> {
        self.0.get(key)
    }

    pub fn get<T: Value>(&self, key: &str) -> Answer<Option<T>> {
        self.variant(key).map(|value| one(&value, key)).transpose()
    }

    pub fn is_on(&self, key: &str) -> Answer<bool> {
        Ok(self.get(key)? == Some(true))
    }

    pub fn float(&self, key: &str) -> Answer<Option<f32>> {
        Ok(self.get::<f64>(key)?.map(|number| number as f32))
    }

    pub fn duration(&self, key: &str) -> Answer<Option<Duration>> {
        self.get(key)?.map(|seconds| duration(seconds, key)).transpose()
    }

    /// A whole number that must fit a narrower type.
    pub fn whole<T: TryFrom<i64>>(&self, key: &str) -> Answer<Option<T>> {
        let narrow =
            |number: i64| T::try_from(number).map_err(|_| Refusal(format!("`{key}` is out of range: {number}")));
        self.get(key)?.map(narrow).transpose()
    }
}

/// Lets a builder take what may be absent, in one chain of calls.
pub trait Builder: Sized {
    fn maybe<T>(self, value: Option<T>, set: impl FnOnce(Self, T) -> Self) -> Self {
        match value {
            Some(value) => set(self, value),
            None => self,
        }
    }

    fn when(self, is_on: bool, set: impl FnOnce(Self) -> Self) -> Self {
        if is_on { set(self) } else { self }
    }
}

impl<B> Builder for B {}
