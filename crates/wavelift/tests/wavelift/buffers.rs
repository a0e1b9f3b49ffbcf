//! Buffer instructions: on global memory, and through a program's own descriptors.

use std::fmt::Write;

use crate::support::{
    GENERATIONS, Setup, bytes_of_u32s, bytes_of_u64s, parse, setups, setups_at_both_levels, suite, u32s, u64s,
};

/// A type for each size of access, and some that take several, with their bytes.
const TYPES: &[(&str, usize)] = &[
    ("i8", 1),
    ("half", 2),
    ("<3 x i8>", 3),
    ("float", 4),
    ("<3 x i16>", 6),
    ("ptr addrspace(1)", 8),
    ("<3 x float>", 12),
    ("<4 x i32>", 16),
    ("<7 x i32>", 28),
];

/// The setups that reach global memory with buffer instructions.
pub fn through_buffers() -> impl Iterator<Item = Setup> {
    setups(&["gfx600", "gfx700"])
        .map(|setup| Setup { target: setup.target.with_flat_for_global(false), ..setup })
}

/// The last dword of a descriptor. From gfx10 on it says whether the index or the offset is checked.
pub fn descriptor_format(setup: Setup, is_structured: bool) -> u32 {
    match (setup.name.starts_with("gfx1"), is_structured) {
        (false, _) => 0x0002_7000,
        (true, false) => 0x3101_4000,
        (true, true) => 0x1101_4000,
    }
}

/// A kernel over the buffers `%in` and `%out`, with `%lane` defined.
pub fn kernel(values: &str, body: &str) -> wavelift::Module {
    parse(&format!(
        "define amdgpu_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out{values}) {{
        entry:
          %lane = call i32 @llvm.amdgcn.workitem.id.x()
          {body}
          ret void
        }}"
    ))
}

/// Defines `name` as a descriptor.
pub fn describe(setup: Setup, name: &str, base: &str, stride: u16, records: &str) -> String {
    let format = descriptor_format(setup, stride != 0);
    format!(
        "{name} = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) {base}, i16 {stride}, \
         i64 {records}, i32 {format})\n"
    )
}

fn lines_with<'a>(assembly: &'a str, word: &str) -> Vec<&'a str> {
    assembly.lines().map(str::trim).filter(|line| line.contains(word)).collect()
}

/// Copies a value of each type in two lanes, 32 bytes apart. `copy` is given the type and its row.
fn check_copies(setup: Setup, preamble: &str, copy: impl Fn(&str, usize) -> String) {
    let mut body = format!("%bytes = mul i32 %lane, 32\n{preamble}");
    for (row, &(ty, _)) in TYPES.iter().enumerate() {
        writeln!(body, "%at{row} = add i32 %bytes, {}\n{}", 64 * row, copy(ty, row)).unwrap();
    }
    let mut input: Vec<u8> = (0..64 * TYPES.len()).map(|at| (at % 251 + 1) as u8).collect();
    let mut output = vec![0; input.len()];
    setup.compile(&kernel("", &body)).run((1, 2), &mut [&mut input, &mut output], &[]);
    for (at, (&found, &byte)) in output.iter().zip(&input).enumerate() {
        let (ty, size) = TYPES[at / 64];
        assert_eq!(found, if at % 32 < size { byte } else { 0 }, "{setup}: byte {} of {ty}", at % 64);
    }
}

/// A `cmpxchg` of 7 for 9 that is `offset` bytes from its pointer. Gives its instruction.
fn check_compare_exchange(setup: Setup, ty: &str, is_divergent: bool, is_used: bool, offset: i64) -> String {
    const CELL: usize = 2048;
    let index = if is_divergent { "%lane" } else { "0" };
    let store = if is_used { format!("store {ty} %old, ptr addrspace(1) %slot") } else { String::new() };
    let body = format!(
        "%start = getelementptr inbounds i8, ptr addrspace(1) %in, i64 %skip
        %mine = getelementptr inbounds i64, ptr addrspace(1) %start, i32 {index}
        %cell = getelementptr inbounds i8, ptr addrspace(1) %mine, i64 {offset}
        %both = cmpxchg ptr addrspace(1) %cell, {ty} %expected, {ty} %new syncscope(\"agent\") seq_cst seq_cst
        %old = extractvalue {{ {ty}, i1 }} %both, 0
        %slot = getelementptr inbounds i64, ptr addrspace(1) %out, i32 %lane
        {store}"
    );
    let compiled = setup.compile(&kernel(&format!(", i64 %skip, {ty} %expected, {ty} %new"), &body));
    let size = if ty == "i32" { 4 } else { 8 };
    let [expected, new, other] = [7u64, 9, 8].map(|low| if size == 4 { low } else { low << 40 | low });
    let mut cells = vec![other; 2 * CELL];
    cells[CELL] = expected;
    let (mut memory, mut olds) = (bytes_of_u64s(cells.clone()), vec![0; 16]);
    let values = [
        &(8 * CELL as i64 - offset).to_le_bytes(),
        &expected.to_le_bytes()[..size],
        &new.to_le_bytes()[..size],
    ];
    compiled.run((1, 2), &mut [&mut memory, &mut olds], &values);

    let context = format!("{setup} {ty} at {offset}; divergent: {is_divergent}, used: {is_used}");
    cells[CELL] = new;
    assert!(u64s(&memory) == cells, "{context}");
    let second = if is_divergent { other } else { new };
    assert_eq!(u64s(&olds), if is_used { [expected, second] } else { [0; 2] }, "{context}");
    let assembly = compiled.assembly();
    let [line] = lines_with(&assembly, "atomic")[..] else { panic!("{context}\n{assembly}") };
    let mnemonic = if size == 4 { "buffer_atomic_cmpswap " } else { "buffer_atomic_cmpswap_x2 " };
    assert!(line.starts_with(mnemonic), "{context}: {line}");
    assert_eq!(
        [" addr64", ", off,", " glc"].map(|word| line.contains(word)),
        [is_divergent, !is_divergent, is_used],
        "{context}: {line}"
    );
    line.to_owned()
}

suite! {
    fn compare_exchange_takes_the_form_that_fits() {
        for setup in through_buffers() {
            for ty in ["i32", "i64"] {
                for (is_divergent, is_used) in [(false, false), (false, true), (true, false), (true, true)] {
                    let line = check_compare_exchange(setup, ty, is_divergent, is_used, 16);
                    assert!(line.contains("offset:16"), "{setup}: {line}");
                }
            }
        }
    }

    fn global_offsets_are_folded_as_far_as_they_fit() {
        for (setup, is_divergent) in through_buffers().flat_map(|setup| [(setup, false), (setup, true)]) {
            for (offset, field) in [(4095, Some("4095")), (4096, None), (9000, Some("808")), (-8, None)] {
                let line = check_compare_exchange(setup, "i32", is_divergent, true, offset);
                let found = line.split(' ').find_map(|word| word.strip_prefix("offset:"));
                assert_eq!(found, field, "{setup}: {line}");
            }
        }
    }

    fn global_accesses_of_every_size_share_their_descriptors() {
        let copy = |ty: &str, row| {
            format!(
                "%from{row} = getelementptr inbounds i8, ptr addrspace(1) %in, i32 %at{row}
                %to{row} = getelementptr inbounds i8, ptr addrspace(1) %out, i32 %at{row}
                %x{row} = load {ty}, ptr addrspace(1) %from{row}, align 8
                store {ty} %x{row}, ptr addrspace(1) %to{row}, align 8\n"
            )
        };
        for setup in through_buffers() {
            check_copies(setup, "", copy);
            let shifted = |row| format!("%at{row} = shl i32 %lane, {row}\n{}", copy("i32", row));
            let body: String = (0..8).map(shifted).collect();
            let assembly = setup.compile(&kernel("", &body)).assembly();
            assert!(lines_with(&assembly, "0x100f000").len() <= 2, "{setup}\n{assembly}");
        }
    }

    fn described_accesses_of_every_size_copy_their_bytes() {
        for setup in setups(GENERATIONS) {
            let preamble =
                describe(setup, "%from", "%in", 0, "4096") + &describe(setup, "%to", "%out", 32, "4096");
            check_copies(setup, &preamble, |ty, row| {
                format!(
                    "%x{row} = call {ty} @llvm.amdgcn.raw.ptr.buffer.load(ptr addrspace(8) %from, \
                      i32 %at{row}, i32 0, i32 0)
                    %index{row} = add i32 %lane, {}
                    call void @llvm.amdgcn.struct.ptr.buffer.store({ty} %x{row}, ptr addrspace(8) %to, \
                      i32 %index{row}, i32 0, i32 0, i32 0)",
                    2 * row
                )
            });
        }
    }

    fn every_part_of_an_address_counts() {
        // The index, the offset and the scalar offset; `%four` is four times the lane.
        const ADDRESSES: &[(&str, &str, &str, [u32; 2])] = &[
            ("", "0", "0", [0, 0]),
            ("", "5000", "8", [5008, 5008]),
            ("", "%far", "%twelve", [8212, 8216]),
            ("", "%twelve", "4000", [4012, 4012]),
            ("3", "4", "0", [52, 52]),
            ("%lane", "%four", "%twelve", [12, 32]),
            ("%twelve", "%twelve", "%four", [204, 208]),
        ];
        for setup in setups(GENERATIONS) {
            let mut body = describe(setup, "%raw", "%in", 0, "16384");
            body += &describe(setup, "%struct", "%in", 16, "16384");
            body += "%four = mul i32 %lane, 4\n%far = add i32 %four, 8200
                %mine = getelementptr i32, ptr addrspace(1) %out, i32 %lane\n";
            for (n, (index, offset, scalar, _)) in ADDRESSES.iter().enumerate() {
                let (kind, index) = match *index {
                    "" => ("raw", String::new()),
                    _ => ("struct", format!("i32 {index}, ")),
                };
                writeln!(
                    body,
                    "%x{n} = call i32 @llvm.amdgcn.{kind}.ptr.buffer.load(ptr addrspace(8) %{kind}, \
                      {index}i32 {offset}, i32 {scalar}, i32 0)
                    %to{n} = getelementptr [2 x i32], ptr addrspace(1) %mine, i32 {n}
                    store i32 %x{n}, ptr addrspace(1) %to{n}"
                )
                .unwrap();
            }
            let mut input = bytes_of_u32s((0..16384).step_by(4));
            let mut output = vec![0xff; 8 * ADDRESSES.len()];
            let compiled = setup.compile(&kernel(", i32 %twelve", &body));
            compiled.run((1, 2), &mut [&mut input, &mut output], &[&12u32.to_le_bytes()]);
            assert_eq!(u32s(&output), ADDRESSES.iter().flat_map(|row| row.3).collect::<Vec<_>>(), "{setup}");
        }
    }

    fn accesses_out_of_bounds_do_nothing() {
        for setup in setups(GENERATIONS) {
            // The first offset is below zero until the constant is added, so that sum must not be split.
            let body = describe(setup, "%from", "%in", 0, "8") + &describe(setup, "%to", "%out", 0, "12")
                + "%four = mul i32 %lane, 4
                %low = add i32 %four, %minus
                %at = add i32 %low, 16
                %x = call i32 @llvm.amdgcn.raw.ptr.buffer.load(ptr addrspace(8) %from, i32 %at, i32 0, i32 0)
                call void @llvm.amdgcn.raw.ptr.buffer.store(i32 %x, ptr addrspace(8) %to, i32 %four, \
                  i32 0, i32 0)";
            let (mut input, mut output) = (bytes_of_u32s([1, 2, 3, 4]), bytes_of_u32s([9; 4]));
            let compiled = setup.compile(&kernel(", i32 %minus", &body));
            compiled.run((1, 4), &mut [&mut input, &mut output], &[&(-16i32).to_le_bytes()]);
            assert_eq!(u32s(&output), [1, 2, 0, 9], "{setup}");
            assert!(!lines_with(&compiled.assembly(), "buffer_load")[0].contains("offset:"), "{setup}");
        }
    }

    fn a_divergent_descriptor_is_served_in_rounds() {
        const LANES: usize = 70;
        for setup in setups_at_both_levels(GENERATIONS) {
            // Lanes share three rows of the input, and go round the loop up to four times.
            let body = "%row = urem i32 %lane, 3
                %base = getelementptr [128 x i32], ptr addrspace(1) %in, i32 %row\n".to_owned()
                + &describe(setup, "%rsrc", "%base", 0, "512")
                + &describe(setup, "%to", "%out", 0, "4096")
                + "%four = mul i32 %lane, 4
                %rounds = urem i32 %lane, 5
                %skips = icmp eq i32 %rounds, 0
                br i1 %skips, label %done, label %loop
              loop:
                %count = phi i32 [0, %entry], [%next, %loop]
                %sum = phi i32 [0, %entry], [%total, %loop]
                %old = call i32 @llvm.amdgcn.raw.ptr.buffer.atomic.add(i32 1, ptr addrspace(8) %rsrc, \
                  i32 %four, i32 0, i32 0)
                %total = add i32 %sum, %old
                %next = add i32 %count, 1
                %again = icmp ult i32 %next, %rounds
                br i1 %again, label %loop, label %done
              done:
                %result = phi i32 [0, %entry], [%total, %loop]
                %tail = call <2 x i32> @llvm.amdgcn.raw.ptr.buffer.load(ptr addrspace(8) %rsrc, i32 504, \
                  i32 0, i32 0)
                %both = insertelement <2 x i32> %tail, i32 %result, i32 0
                %eight = mul i32 %lane, 8
                call void @llvm.amdgcn.raw.ptr.buffer.store(<2 x i32> %both, ptr addrspace(8) %to, i32 0, \
                  i32 %eight, i32 0)";
            let mut cells: Vec<u32> = (0..384).collect();
            let (mut input, mut output) = (bytes_of_u32s(cells.clone()), vec![0xff; 8 * LANES]);
            setup.compile(&kernel("", &body)).run((1, LANES as u32), &mut [&mut input, &mut output], &[]);
            let mut expected = Vec::new();
            for lane in 0..LANES as u32 {
                let (row, rounds) = (128 * (lane % 3), lane % 5);
                cells[(row + lane) as usize] += rounds;
                expected.extend([(row + lane..).take(rounds as usize).sum(), row + 127]);
            }
            assert_eq!((u32s(&input), u32s(&output)), (cells, expected), "{setup}");
        }
    }

    fn atomic_loads_keep_their_number_and_order() {
        // The first has to wait for its offset, and the others are alike or neighbours.
        let offsets = ["%late", "4", "4", "8"];
        let load = |(n, offset)| {
            format!(
                "%x{n} = call <3 x i32> @llvm.amdgcn.raw.atomic.buffer.load(<4 x i32> %rsrc, i32 {offset}, i32 0, i32 1)\n"
            )
        };
        let body = "%p = getelementptr i32, ptr addrspace(1) %in, i32 %lane
            %late = load i32, ptr addrspace(1) %p\n".to_owned()
            + &offsets.iter().enumerate().map(load).collect::<String>()
            + "%a = sub <3 x i32> %x3, %x2\n%b = sub <3 x i32> %a, %x1\n%c = sub <3 x i32> %b, %x0
            store <3 x i32> %c, ptr addrspace(1) %out";
        for setup in setups(&["gfx900", "gfx1030", "gfx1200"]) {
            let assembly = setup.compile(&kernel(", <4 x i32> %rsrc", &body)).assembly();
            let loads = lines_with(&assembly, "buffer_load");
            let marks = ["offen", "offset:4", "offset:4", "offset:8"];
            let is_in_order = loads.iter().zip(marks).all(|(load, mark)| load.contains(mark));
            assert!(loads.len() == marks.len() && is_in_order, "{setup}\n{assembly}");
        }
    }

    fn the_cache_policy_reaches_the_instruction() {
        for (target, policy, load, atomic) in [
            ("gfx900", 7, "offen glc slc", "offen slc"),
            ("gfx942", 19, "offen sc0 nt sc1", "offen nt sc1"),
            ("gfx1030", 5, "offen glc dlc", "offen"),
            ("gfx1100", 4, "offen dlc", "offen dlc"),
            ("gfx1100", i32::MIN, "offen glc dlc", "offen"),
            ("gfx1200", 18, "th:TH_LOAD_HT scope:SCOPE_DEV", "th:TH_ATOMIC_NT scope:SCOPE_DEV"),
        ] {
            let body = format!(
                "%x = call i32 @llvm.amdgcn.raw.buffer.load(<4 x i32> %rsrc, i32 %lane, i32 0, i32 {policy})
                %y = call i32 @llvm.amdgcn.raw.buffer.atomic.add(i32 %x, <4 x i32> %rsrc, i32 %lane, \
                  i32 0, i32 {policy})"
            );
            let assembly = Setup::new(target).compile(&kernel(", <4 x i32> %rsrc", &body)).assembly();
            for (word, ending) in [("buffer_load", load), ("buffer_atomic", atomic)] {
                assert!(lines_with(&assembly, word)[0].ends_with(ending), "{target} {policy}\n{assembly}");
            }
        }
    }
}
