//! Cache lines, and asking for them ahead of their use.

/// The bytes in a cache line.
pub(crate) const LINE_BYTES: usize = 64;

/// How many actors ahead memory is asked for. An actor's lists lie wherever there was room, which the CPU cannot foresee.
pub(crate) const LOOK_AHEAD: usize = 6;

/// Asks for a cache line that will soon be used, where the instruction set can. Any address will do.
#[inline(always)]
pub(crate) fn prefetch<T>(address: *const T) {
    // SAFETY: every x86-64 CPU has SSE, and a prefetch never faults.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// Asks for the lines of both ends of a short record.
#[inline(always)]
pub(crate) fn prefetch_record<T>(record: *const T) {
    prefetch(record);
    prefetch(record.wrapping_add(1).cast::<u8>().wrapping_sub(1));
}

/// Asks for so many bytes, or for the first of them. The CPU follows a longer run by itself.
#[inline(always)]
pub(crate) fn prefetch_bytes(first: *const u8, bytes: usize) {
    const MOST_BYTES: usize = 1024;
    let (mut line, end) = (first.wrapping_sub(first.addr() % LINE_BYTES), first.wrapping_add(bytes.min(MOST_BYTES)));
    while line < end {
        prefetch(line);
        line = line.wrapping_add(LINE_BYTES);
    }
}
