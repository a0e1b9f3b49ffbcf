//! The two hash tables by which tools find dynamic symbols.

use super::symbols::Entry;

/// How far the second bit of the Bloom filter is shifted.
const BLOOM_SHIFT: u32 = 26;

fn gnu_hash(entry: &Entry) -> u32 {
    entry.name().fold(5381, |hash, byte| hash.wrapping_mul(33).wrapping_add(byte.into()))
}

fn system_v_hash(entry: &Entry) -> u32 {
    entry.name().fold(0, |hash: u32, byte| {
        let hash = (hash << 4).wrapping_add(byte.into());
        (hash ^ (hash >> 24 & 0xf0)) & 0x0fff_ffff
    })
}

fn gnu_buckets(defined: &[Entry]) -> u32 {
    (defined.len() as u32 / 4).max(1)
}

fn import_count(dynamic: &[Entry]) -> usize {
    dynamic.partition_point(|entry| entry.place.is_none())
}

fn put(out: &mut Vec<u8>, words: impl IntoIterator<Item = u32>) {
    out.extend(words.into_iter().flat_map(u32::to_le_bytes));
}

/// Orders the dynamic symbols, whose imports come first, as `.gnu.hash` needs them.
pub(super) fn sort(dynamic: &mut [Entry]) {
    let imports = import_count(dynamic);
    let defined = &mut dynamic[imports..];
    let buckets = gnu_buckets(defined);
    if buckets > 1 {
        defined.sort_by_cached_key(|entry| gnu_hash(entry) % buckets);
    }
}

/// Appends `.gnu.hash` for the [sorted](sort) symbols.
pub(super) fn gnu(dynamic: &[Entry], out: &mut Vec<u8>) {
    let first = import_count(dynamic) + 1;
    let defined = &dynamic[first - 1..];
    let (buckets, bloom_words) = (gnu_buckets(defined), (defined.len() / 4).next_power_of_two());
    put(out, [buckets, first as u32, bloom_words as u32, BLOOM_SHIFT]);
    let bloom = out.len();
    let heads = bloom + 8 * bloom_words;
    out.resize(heads + 4 * buckets as usize, 0);
    let mut hashes = defined.iter().map(gnu_hash).zip(first as u32..).peekable();
    let mut starts_chain = true;
    while let Some((hash, index)) = hashes.next() {
        let word = bloom + 8 * (hash as usize / 64 % bloom_words);
        for bit in [hash % 64, (hash >> BLOOM_SHIFT) % 64] {
            out[word + bit as usize / 8] |= 1 << (bit % 8);
        }
        if starts_chain {
            out[heads + 4 * (hash % buckets) as usize..][..4].copy_from_slice(&index.to_le_bytes());
        }
        starts_chain = hashes.peek().is_none_or(|(next, _)| next % buckets != hash % buckets);
        put(out, [hash & !1 | u32::from(starts_chain)]);
    }
}

/// Appends `.hash`, with a bucket for each symbol.
pub(super) fn system_v(dynamic: &[Entry], out: &mut Vec<u8>) {
    let count = dynamic.len() as u32 + 1;
    put(out, [count, count]);
    let heads = out.len();
    out.resize(heads + 4 * count as usize + 4, 0);
    for (entry, index) in dynamic.iter().zip(1u32..) {
        let head = heads + 4 * (system_v_hash(entry) % count) as usize;
        out.extend_from_within(head..head + 4);
        out[head..head + 4].copy_from_slice(&index.to_le_bytes());
    }
}
