//! Finds long runs of one class of bytes, 64 bytes at a time.

use std::ops::Range;

const WINDOW: usize = 64;

/// Returns the maximal runs of at least `length` bytes, at most 32, that pass the test.
///
/// The test is applied to whole windows with vector instructions, so it should have no branches.
pub fn long_runs(
    bytes: &[u8],
    length: usize,
    test: impl Fn(u8) -> bool,
) -> impl Iterator<Item = Range<usize>> {
    let (mut window, mut next_window) = (0, 0);
    // A bit for each byte of the window: it passes the test; enough bytes from it on do.
    let (mut passing, mut starts) = (0_u64, 0_u64);
    std::iter::from_fn(move || {
        while starts == 0 {
            window = next_window;
            next_window = window + WINDOW + 1 - length;
            passing = mask(bytes.get(window..)?, &test);
            starts = starts_of_runs(passing, length);
        }
        let offset = starts.trailing_zeros();
        let past = offset + (passing >> offset).trailing_ones();
        starts &= u64::MAX.checked_shl(past).unwrap_or(0);
        let mut end = window + past as usize;
        end += bytes[end..].iter().take_while(|&&byte| test(byte)).count();
        next_window = next_window.max(end);
        Some(window + offset as usize..end)
    })
}

fn mask(bytes: &[u8], test: impl Fn(u8) -> bool) -> u64 {
    let Some(window) = bytes.first_chunk::<WINDOW>() else {
        return bytes.iter().rev().fold(0, |mask, &byte| mask << 1 | u64::from(test(byte)));
    };
    let flags: [u8; WINDOW] = std::array::from_fn(|at| u8::from(test(window[at])));
    // The product gathers the lowest bit of each of eight bytes in its highest byte.
    let gather = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |mask, eight| mask << 8 | gather(eight))
}

fn starts_of_runs(mut mask: u64, length: usize) -> u64 {
    let mut covered = 1;
    while covered < length {
        let step = covered.min(length - covered);
        mask &= mask >> step;
        covered += step;
    }
    mask
}
