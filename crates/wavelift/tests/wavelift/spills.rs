//! Functions that need more VGPRs than there are, or would in the order of their source.

use std::fmt::Write;

use crate::quality::{check, kernel};
use crate::support::{Setup, parse, suite};

suite! {
    fn reloads_are_on_their_way_together() {
        let mut body = "%s0 = add i32 %id, 1\n".to_owned();
        for at in 0..320 {
            writeln!(body, "%p{at} = getelementptr i32, ptr addrspace(1) %in, i32 {at}
                %x{at} = load volatile i32, ptr addrspace(1) %p{at}").unwrap();
        }
        body += "%t0 = load volatile i32, ptr addrspace(1) %in\n";
        for at in 0..320 {
            writeln!(body, "%m{at} = mul i32 %t{at}, %t{at}\n%t{} = sub i32 %x{at}, %m{at}", at + 1).unwrap();
        }
        let assembly = check("gfx1100", &(body + "store i32 %t320, ptr addrspace(1) %out"), &[]);
        let reloads = &assembly[assembly.find("scratch_load").unwrap()..];
        let dwords: usize = (1..=4).map(|size| size * reloads.matches(&format!("scratch_load_b{}", 32 * size)).count()).sum();
        assert!(dwords > 64 && reloads.matches("vmcnt(0)").count() < 4, "{assembly}");
    }

    fn neighbouring_spills_and_reloads_are_joined() {
        const SUMS: usize = 300;
        let mut body = "%x = load i32, ptr addrspace(1) %in\nbr label %loop\nloop:\n".to_owned();
        for at in 0..SUMS {
            writeln!(body, "%s{at} = phi i32 [ {at}, %entry ], [ %t{at}, %loop ]").unwrap();
        }
        body += "%i = phi i32 [ 0, %entry ], [ %next, %loop ]\n%r0 = add i32 %i, 1\n";
        for at in 0..SUMS {
            writeln!(body, "%t{at} = xor i32 %s{at}, %r{at}\n%m{at} = mul i32 %t{at}, %x\n%r{} = add i32 %m{at}, 1", at + 1).unwrap();
        }
        body += &format!(
            "%next = add i32 %i, 1\n%trips = and i32 %x, 3\n%more = icmp ult i32 %i, %trips
            br i1 %more, label %loop, label %done\ndone:\nstore i32 %r{SUMS}, ptr addrspace(1) %out"
        );
        let assembly = check("gfx1100", &body, &[]);
        for way in ["load", "store"] {
            let count = |bits| assembly.matches(&format!("scratch_{way}_b{bits}")).count();
            assert!(count(128) > 8 && count(32) < count(128), "{assembly}");
        }
    }

    fn loads_overlap_in_a_function_that_spills() {
        let mut body = "%s0 = load volatile i32, ptr addrspace(1) %in\n".to_owned();
        for at in 0..280 {
            writeln!(body, "%x{at} = load volatile i32, ptr addrspace(1) %in").unwrap();
        }
        body += "%skip = and i32 %x279, 1\n%late = getelementptr i32, ptr addrspace(1) %in, i32 %skip\n";
        for at in 0..320 {
            if at < 40 {
                writeln!(body, "%p{at} = getelementptr i32, ptr addrspace(1) %late, i32 {}
                    %y{at} = load i32, ptr addrspace(1) %p{at}", 2 * at).unwrap();
            } else {
                writeln!(body, "%y{at} = mul i32 %s{at}, %x{}", at - 40).unwrap();
            }
            writeln!(body, "%s{} = sub i32 %y{at}, %s{at}", at + 1).unwrap();
        }
        let assembly = check("gfx1100", &(body + "store i32 %s320, ptr addrspace(1) %out"), &[]);
        let after_volatile = &assembly[assembly.rfind("glc").unwrap()..];
        assert!(after_volatile.contains("scratch_load") && after_volatile.matches("vmcnt(0)").count() < 8, "{assembly}");
    }

    fn spills_go_to_spare_agprs_and_then_to_memory() {
        let crowd = |tuples: u32| {
            let mut body = String::new();
            for at in 0..tuples {
                writeln!(body, "%p{at} = getelementptr inbounds <4 x i32>, ptr addrspace(1) %in, i32 {at}
                    %x{at} = load volatile <4 x i32>, ptr addrspace(1) %p{at}").unwrap();
            }
            for at in 0..tuples {
                writeln!(body, "%q{at} = getelementptr inbounds <4 x i32>, ptr addrspace(1) %out, i32 {}
                    %o{at} = load volatile <4 x i32>, ptr addrspace(1) %q{at}\n%y{at} = add <4 x i32> %o{at}, %x{at}
                    store volatile <4 x i32> %y{at}, ptr addrspace(1) %q{at}", at % 4).unwrap();
            }
            body
        };
        for target in ["gfx90a", "gfx942"] {
            let parked = check(target, &crowd(100), &[("scratch_", 0), ("buffer_", 0)]);
            assert!(parked.contains("v_accvgpr_read"), "{parked}");
            let program = Setup::new(target).compile(&parse(&kernel(&crowd(150)))).program;
            // Of 600 dwords, about 512 are in registers.
            assert!((88..=128).contains(&program.kernel("k").unwrap().vgpr_spills()));
            check(target, &crowd(150), &[]);
            let growing = "%size = load volatile i8, ptr addrspace(1) %all
                %slot = alloca i32, i8 %size, addrspace(5)
                store volatile ptr addrspace(5) %slot, ptr addrspace(3) @lds\n";
            for tuples in [70, 150] {
                Setup::new(target).compile(&parse(&kernel(&(growing.to_owned() + &crowd(tuples)))));
            }
        }
        let program = Setup::new("gfx1100").compile(&parse(&kernel(&crowd(150)))).program;
        assert!((344..=384).contains(&program.kernel("k").unwrap().vgpr_spills()));
    }

    fn a_product_of_matrices_takes_one_slice_at_a_time() {
        const SIDE: usize = 8;
        const DEPTH: usize = 48;
        let mut body = String::new();
        for at in 0..2 * SIDE * DEPTH {
            writeln!(body, "%p{at} = getelementptr inbounds i32, ptr addrspace(1) %in, i32 {}
                %x{at} = load i32, ptr addrspace(1) %p{at}", 2 * at).unwrap();
        }
        body += "%all0 = add i32 %id, 1\n";
        for cell in 0..SIDE * SIDE {
            let (row, column) = (cell / SIDE * DEPTH, (SIDE + cell % SIDE) * DEPTH);
            writeln!(body, "%s{cell}.0 = add i32 %id, {cell}").unwrap();
            for k in 0..DEPTH {
                writeln!(body, "%s{cell}.{} = call i32 @llvm.amdgcn.sad.u8(i32 %x{}, i32 %x{}, i32 %s{cell}.{k})",
                    k + 1, row + k, column + k).unwrap();
            }
        }
        for cell in 0..SIDE * SIDE {
            writeln!(body, "%m{cell} = mul i32 %all{cell}, 77\n%all{} = xor i32 %m{cell}, %s{cell}.{DEPTH}", cell + 1).unwrap();
        }
        check("gfx1100", &(body + "store i32 %all64, ptr addrspace(1) %out"), &[("scratch_", 0)]);
    }
}

#[test]
fn tens_of_thousands_of_dwords_may_die_in_one_block() {
    let (mut loads, mut stores) = (String::new(), String::new());
    for at in 0..2500 {
        writeln!(loads, "%x{at} = load volatile <16 x i32>, ptr addrspace(1) %in").unwrap();
        writeln!(stores, "store volatile <16 x i32> %x{at}, ptr addrspace(1) %out").unwrap();
    }
    let body =
        format!("{loads}%c = icmp eq i32 %id, 0\nbr i1 %c, label %a, label %b\na:\n{stores}br label %b\nb:");
    let program = Setup::new("gfx1100").compile(&parse(&kernel(&body))).program;
    assert!(program.kernel("k").unwrap().vgpr_spills() > 39_000);
}
