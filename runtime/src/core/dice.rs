//! Random choices as hashes, so that they have no state and no order.

/// The finaliser of SplitMix64.
fn mix(mut x: u64) -> u64 {
    x = (x ^ x >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ x >> 31
}

/// A number below `count`. `stream` says what is being chosen, and `detail` which time it is.
pub(crate) fn roll(seed: u64, stream: u64, detail: u64, count: u64) -> u64 {
    let bits = mix(mix(seed.wrapping_add(0x9e37_79b9_7f4a_7c15u64.wrapping_mul(stream))) ^ detail);
    ((u128::from(bits) * u128::from(count)) >> 64) as u64
}
