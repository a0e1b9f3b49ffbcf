//! Loads straight to the LDS, and the counters in it.

use wavelift::{Axis, ErrorKind, Module, Type};

use crate::support::{Setup, parse, setups, suite, u32s};

/// The ways to name the source, which is `SIZE` bytes at 16 times the work-item's id, and `SKIP` more.
const SOURCES: [&str; 5] = [
    "global.load.lds(ptr addrspace(1) %own, ptr addrspace(3) %to, i32 SIZE, i32 SKIP, i32 0)",
    "load.to.lds(ptr addrspace(7) %fat.own, ptr addrspace(3) %to, i32 SIZE, i32 SKIP, i32 1)",
    "raw.ptr.buffer.load.lds(ptr addrspace(8) %raw, ptr addrspace(3) %to, i32 SIZE, i32 %at, i32 0, i32 SKIP, i32 0)",
    "raw.ptr.buffer.load.lds(ptr addrspace(8) %raw, ptr addrspace(3) %to, i32 SIZE, i32 0, i32 %at, i32 SKIP, i32 2)",
    "struct.ptr.buffer.load.lds(ptr addrspace(8) %rows, ptr addrspace(3) %to, i32 SIZE, i32 %id, i32 0, i32 0, i32 SKIP, i32 0)",
];

/// Two waves of 64 load their parts, and each work-item reads the last dword that its mirror image loaded.
fn check(setup: Setup, source: &str, size: usize, skip: usize) {
    let (stride, last) = (size.max(4).next_power_of_two(), size.max(4) - 4);
    let call = source.replace("SIZE", &size.to_string()).replace("SKIP", &skip.to_string());
    let format = if setup.name.starts_with("gfx10") { 0x3101_6000 } else { 0x2_7000 };
    let module = parse(&format!(
        "@lds = addrspace(3) global [8192 x i8] poison, align 16
        define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {{
            %id = call i32 @llvm.amdgcn.workitem.id.x()
            %at = shl i32 %id, 4
            %own = getelementptr i8, ptr addrspace(1) %in, i32 %at
            %raw = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) %in, i16 0, i64 8192, i32 {format})
            %rows = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) %in, i16 16, i64 8192, i32 {format})
            %fat = addrspacecast ptr addrspace(8) %raw to ptr addrspace(7)
            %fat.own = getelementptr i8, ptr addrspace(7) %fat, i32 %at
            %first = and i32 %id, -64
            %to = getelementptr [{stride} x i8], ptr addrspace(3) @lds, i32 %first
            call void @llvm.amdgcn.{call}
            call void @llvm.amdgcn.s.barrier()
            %mirror = xor i32 %id, 127
            %from = getelementptr [{stride} x i8], ptr addrspace(3) @lds, i32 %mirror, i32 {}
            %value = load i32, ptr addrspace(3) %from
            %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
            store i32 %value, ptr addrspace(1) %slot
            ret void
        }}",
        skip + last
    ));
    let (mut out, mut input) = (vec![0; 512], Vec::from_iter((0..8192).map(|at| (at % 251) as u8)));
    setup.compile(&module).run((1, 128), &mut [&mut out, &mut input], &[]);
    let loaded = |id: usize| &input[16 * (127 - id) + skip + last..][..size.min(4)];
    let expected = (0..128).map(|id| loaded(id).iter().rfold(0, |word, &byte| word << 8 | u32::from(byte)));
    assert_eq!(u32s(&out), Vec::from_iter(expected), "{setup}: {call}");
}

suite! {
    fn loads_reach_the_lds_before_any_wave_reads_it() {
        for setup in setups(&["gfx950"]) {
            for size in [1, 2, 4, 12, 16] {
                SOURCES[..3].iter().for_each(|source| check(setup, source, size, 0));
            }
        }
        for setup in ["gfx900", "gfx90a", "gfx1030/64"].map(Setup::new) {
            SOURCES.iter().for_each(|source| check(setup, source, 4, 8));
            SOURCES[..3].iter().for_each(|source| check(setup, source, 2, 3000));
        }
        for setup in ["gfx600", "gfx700", "gfx803"].map(Setup::new) {
            SOURCES[1..].iter().for_each(|source| check(setup, source, 4, 8));
        }
    }

    fn counters_move_by_the_number_of_lanes() {
        let mut module = Module::new();
        let counter = module.lds("counter", Type::I32, 1).unwrap();
        let mut f = module.kernel("k", [Type::GLOBAL_PTR]);
        let ([out], counter, start) = (f.params(), f.address_of(counter), f.const_i32(100));
        f.store(start, counter);
        let seen = [f.lds_append(counter), f.lds_append(counter), f.lds_consume(counter), f.load(Type::I32, counter)];
        let seen = f.vector(&seen);
        f.store(seen, out);
        f.finish().unwrap();
        for setup in setups(&["gfx600", "gfx900", "gfx1200"]) {
            let mut out = vec![0; 16];
            setup.compile(&module).run((1, 7), &mut [&mut out], &[]);
            assert_eq!(u32s(&out), [100, 107, 114, 107], "{setup}");
        }
    }

    fn the_builder_loads_to_the_lds_where_the_processor_can() {
        let mut module = Module::new();
        let lds = module.lds("lds", Type::I32, 64).unwrap();
        let mut f = module.kernel("k", [Type::GLOBAL_PTR]);
        let ([data], lds, id) = (f.params(), f.address_of(lds), f.local_id(Axis::X));
        let (own, slot) = (f.element(Type::I32, data, id), f.element(Type::I32, lds, id));
        f.load_to_lds(own, lds, 1);
        let byte = f.load(Type::I32, slot);
        f.store(byte, own);
        f.finish().unwrap();
        let mut data = vec![1, 2, 3, 4, 5, 6, 7, 8];
        Setup::new("gfx942").compile(&parse(&wavelift::print(&module))).run((1, 2), &mut [&mut data], &[]);
        assert_eq!(u32s(&data), [1, 5]);
        assert_eq!(Setup::new("gfx1100").try_compile(&module).unwrap_err().kind(), ErrorKind::Unsupported);
    }
}
