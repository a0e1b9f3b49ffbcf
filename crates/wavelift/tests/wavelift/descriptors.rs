//! Formatted and scalar accesses to buffers, fat pointers, and 32-bit constant pointers.

use wavelift::{AddressSpace, Axis, BufferAddress, Module, Type};

use crate::buffers::{describe, descriptor_format, kernel};
use crate::support::*;

const TARGETS: &[&str] =
    &["gfx600", "gfx700", "gfx803", "gfx900", "gfx942", "gfx1030", "gfx1100/64", "gfx1200"];

/// The numbers of four unsigned normalised bytes and of four signed 16-bit integers.
fn formats(setup: Setup) -> [u8; 2] {
    match &setup.name[..5] {
        "gfx10" => [56, 70],
        "gfx11" | "gfx12" => [42, 56],
        _ => [10, 12 | 5 << 4],
    }
}

/// The last dword of a descriptor of bytes in `format`, whose channels are in order.
fn formatted(setup: Setup, format: u8) -> u32 {
    let format = u32::from(format);
    0o7654
        | if setup.name.starts_with("gfx1") {
            0x3100_0000 | format << 12
        } else {
            (format & 15) << 15 | format >> 4 << 12
        }
}

fn counting(dwords: u32) -> Vec<u8> {
    bytes_of_u32s((0..dwords).map(|at| 100 + at))
}

suite! {
    fn formatted_accesses_convert_their_channels() {
        for setup in setups(TARGETS) {
            let [bytes, shorts] = formats(setup);
            let has_halves = !matches!(setup.name, "gfx600" | "gfx700");
            let mut module = Module::new();
            let mut f = module.kernel("k", [Type::GLOBAL_PTR; 2]);
            let ([data, out], lane) = (f.params(), f.local_id(Axis::X));
            let [zero, eight, size, row] = [0, 8, 32, 64].map(|number| f.const_i32(number));
            let (descriptor, offset) = (f.buffer_descriptor(data, 0, size, formatted(setup, bytes)), f.mul(lane, eight));
            let at = BufferAddress::new(descriptor, offset);
            let short = if has_halves { Type::I16 } else { Type::I32 };
            let colour = f.buffer_load_formatted(Type::F32.vector(4), at);
            let three = f.buffer_load_formatted(Type::I32.vector(3), at.format(shorts).index(zero));
            let four = f.buffer_load_formatted(short.vector(4), at.format(shorts));
            let (reversed, swapped) = (f.shuffle(colour, colour, &[3, 2, 1, 0]), f.shuffle(four, four, &[1, 0, 3, 2]));
            f.buffer_store_formatted(swapped, at.format(shorts));
            f.buffer_store_formatted(reversed, at);
            let out = { let first = f.mul(lane, row); f.offset(out, first) };
            let second = f.offset(out, size);
            f.store(colour, out);
            f.store(three, second);
            f.finish().unwrap();

            let mut data: Vec<u8> = (0..32).map(|at| 7 + 8 * at).collect();
            let (before, mut out) = (data.clone(), vec![0; 4 * 64]);
            setup.compile(&module).run((1, 4), &mut [&mut data, &mut out], &[]);
            for ((old, new), out) in before.chunks(8).zip(data.chunks(8)).zip(out.chunks(64).map(u32s)) {
                let short = |at: usize| i32::from(i16::from_le_bytes([old[2 * at], old[2 * at + 1]])) as u32;
                assert_eq!(out[..4], [0, 1, 2, 3].map(|at| (f32::from(old[at]) / 255.0).to_bits()), "{setup}");
                assert_eq!(out[8..11], [0, 1, 2].map(short), "{setup}");
                assert_eq!(new, [3, 2, 1, 0, 6, 7, 4, 5].map(|at| old[at]), "{setup}");
            }
        }
    }

    fn a_move_between_views_of_one_buffer_may_overlap() {
        const FAT: &str = "ptr addrspace(7)";
        for setup in setups_at_both_levels(&["gfx900", "gfx1100"]) {
            let views = describe(setup, "%whole", "%in", 0, "64") + &describe(setup, "%part", "%plain", 0, "44");
            // These start at byte 20 and at byte 16.
            let (later, earlier) = ([format!("{FAT} %later"), "ptr addrspace(1) %plain".to_owned()], format!("{FAT} %earlier"));
            for (later, is_upwards) in later.iter().flat_map(|later| [(later, true), (later, false)]) {
                let [to, from] = if is_upwards { [later, &earlier] } else { [&earlier, later] };
                let module = kernel(", i32 %n", &format!(
                    "%plain = getelementptr i8, ptr addrspace(1) %in, i32 20
                     {views}
                     %start = addrspacecast ptr addrspace(8) %whole to {FAT}
                     %later = addrspacecast ptr addrspace(8) %part to {FAT}
                     %earlier = getelementptr i8, {FAT} %start, i32 16
                     call void @llvm.memmove({to}, {from}, i32 %n, i1 false)"
                ));
                let (mut data, mut expected): (Vec<u8>, Vec<u8>) = ((0..64).collect(), (0..64).collect());
                setup.compile(&module).run((1, 1), &mut [&mut data, &mut vec![0; 4]], &[&37u32.to_le_bytes()]);
                if is_upwards { expected.copy_within(16..53, 20) } else { expected.copy_within(20..57, 16) }
                assert_eq!(data, expected, "{setup}: {to}, {from}");
            }
        }
    }

    fn a_formatted_load_can_have_a_status() {
        for setup in setups(&["gfx600", "gfx900", "gfx1030", "gfx1100", "gfx1200"]) {
            let module = kernel("", &format!(
                "%d = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) %in, i16 0, i64 8, i32 {})
                 %r = call {{ <2 x i32>, i32 }} @llvm.amdgcn.struct.ptr.buffer.load.format.sl_v2i32i32s(ptr addrspace(8) %d, i32 0, i32 0, i32 0, i32 0)
                 store {{ <2 x i32>, i32 }} %r, ptr addrspace(1) %out",
                formatted(setup, formats(setup)[1])
            ));
            let (mut data, mut out) = (bytes_of_u32s([0xffff_0005, 0]), vec![9; 16]);
            setup.compile(&parse(&wavelift::print(&module))).run((1, 1), &mut [&mut data, &mut out], &[]);
            assert_eq!(u32s(&out)[..3], [5, u32::MAX, 0], "{setup}");
        }
    }

    fn constant_buffers_are_read_once_for_the_wave_where_they_can_be() {
        const LENGTHS: [u32; 6] = [1, 2, 3, 4, 8, 16];
        for setup in setups_at_both_levels(TARGETS) {
            let mut module = Module::new();
            let mut f = module.kernel("k", [Type::GLOBAL_PTR, Type::GLOBAL_PTR, Type::I32]);
            let ([data, out, given], lane) = (f.params(), f.local_id(Axis::X));
            let [two, mask, eight, size, far] = [2, 0xfc, 8, 2048, 2040].map(|number| f.const_i32(number));
            let descriptor = f.buffer_descriptor(data, 0, size, descriptor_format(setup, false));
            let small = f.and(given, mask);
            let offsets = [eight, far, given, f.add(small, eight), f.shl(lane, two)];
            for (slot, (offset, length)) in (0..).zip(offsets.iter().flat_map(|&it| LENGTHS.map(|length| (it, length)))) {
                let value = f.buffer_load_constant(Type::I32.vector(length), descriptor, offset);
                let slot = f.const_i32(slot);
                let place = f.element(Type::I32.vector(16), out, slot);
                f.store(value, place);
            }
            f.finish().unwrap();

            let compiled = setup.compile(&module);
            let (mut data, mut out) = (counting(512), vec![0; 30 * 64]);
            compiled.run((1, 1), &mut [&mut data, &mut out], &[&20u32.to_le_bytes()]);
            let starts = [2, 510, 5, 7, 0].into_iter().flat_map(|start| LENGTHS.map(|length| (start, length)));
            for (found, (start, length)) in u32s(&out).chunks(16).zip(starts) {
                let expected: Vec<_> = (start..start + length).map(|at| if at < 512 { 100 + at } else { 0 }).collect();
                assert_eq!(found[..length as usize], expected, "{setup}");
            }
            let scalar_loads = compiled.assembly().matches("s_buffer_load").count();
            assert!((4 * 6..=4 * 7).contains(&scalar_loads), "{setup}: {scalar_loads}");
        }
    }

    fn fat_pointers_reach_their_own_buffers_within_bounds() {
        for setup in setups_at_both_levels(TARGETS) {
            let module = kernel("", &format!(
                "{}{}
                 %first = addrspacecast ptr addrspace(8) %a to ptr addrspace(7)
                 %second = addrspacecast ptr addrspace(8) %b to ptr addrspace(7)
                 %odd = trunc i32 %lane to i1
                 %own = select i1 %odd, ptr addrspace(7) %second, ptr addrspace(7) %first
                 %p = getelementptr i32, ptr addrspace(7) %own, i32 %lane
                 %x = load i32, ptr addrspace(7) %p
                 %pair = cmpxchg ptr addrspace(7) %p, i32 102, i32 7 monotonic monotonic
                 %swapped = extractvalue {{ i32, i1 }} %pair, 1
                 %is_first = icmp eq ptr addrspace(7) %p, %first
                 %either = or i1 %swapped, %is_first
                 %y = select i1 %either, i32 1000, i32 %x
                 %old = atomicrmw add ptr addrspace(7) %p, i32 %y seq_cst
                 %q = getelementptr i8, ptr addrspace(7) %p, i32 1
                 %byte = atomicrmw xor ptr addrspace(7) %q, i8 64 monotonic",
                describe(setup, "%a", "%in", 0, "16"),
                describe(setup, "%b", "%out", 0, "16"),
            ));
            let (mut first, mut second) = (counting(8), counting(8));
            setup.compile(&module).run((1, 8), &mut [&mut first, &mut second], &[]);
            assert_eq!(u32s(&first), [1100 ^ 0x4000, 101, 1007 ^ 0x4000, 103, 104, 105, 106, 107], "{setup}");
            assert_eq!(u32s(&second), [100, 202 ^ 0x4000, 102, 206 ^ 0x4000, 104, 105, 106, 107], "{setup}");
        }
    }

    fn a_mask_changes_only_the_index_of_a_wide_pointer() {
        for setup in setups(&["gfx900", "gfx1200"]) {
            let module = kernel("",
                "%fat = load ptr addrspace(7), ptr addrspace(1) %in
                 %plain = load ptr addrspace(8), ptr addrspace(1) %in
                 %a = call ptr addrspace(7) @llvm.ptrmask.p7.i32(ptr addrspace(7) %fat, i32 -8)
                 %b = call ptr addrspace(8) @llvm.ptrmask.p8.i48(ptr addrspace(8) %plain, i48 4294967311)
                 store ptr addrspace(7) %a, ptr addrspace(1) %in
                 store ptr addrspace(8) %b, ptr addrspace(1) %out");
            let (mut data, mut out) = (vec![0xff; 20], vec![0; 16]);
            setup.compile(&module).run((1, 1), &mut [&mut data, &mut out], &[]);
            assert_eq!(u32s(&data), [!7, !0, !0, !0, !0], "{setup}");
            assert_eq!(u32s(&out), [15, 0xffff_0001, !0, !0], "{setup}");
        }
    }

    fn short_constant_pointers_take_their_high_half_from_the_function() {
        for setup in setups(TARGETS) {
            let (mut data, mut out) = (counting(8), vec![0; 16]);
            let locate = kernel("", "store ptr addrspace(1) %in, ptr addrspace(1) %out");
            setup.compile(&locate).run((1, 1), &mut [&mut data, &mut out], &[]);

            let mut module = Module::new();
            let mut f = module.kernel("k", [Type::CONSTANT_PTR, Type::GLOBAL_PTR]);
            f.set_constant_high_bits(u32s(&out)[1]);
            let ([whole, results], lane, five) = (f.params(), f.local_id(Axis::X), f.const_i32(5));
            let short = f.addrspacecast(whole, Type::pointer(AddressSpace::Constant32));
            let [uniform, own] = [five, lane].map(|index| f.element(Type::I32, short, index));
            let again = f.addrspacecast(own, Type::pointer(AddressSpace::Constant));
            let [a, b, c] = [uniform, own, again].map(|pointer| f.load(Type::I32, pointer));
            let (product, place) = (f.mul(a, b), f.element(Type::I32, results, lane));
            let sum = f.add(product, c);
            f.store(sum, place);
            f.finish().unwrap();
            setup.compile(&module).run((1, 4), &mut [&mut data, &mut out], &[]);
            assert_eq!(u32s(&out), [100, 101, 102, 103].map(|own| 106 * own), "{setup}");
        }
    }
}
