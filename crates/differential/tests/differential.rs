//! The quick, seeded run, and checks that the tester can fail.

use wavelift_differential::generate::{Case, KERNEL};
use wavelift_differential::interpret::{self, Stop, Workgroup};
use wavelift_differential::{Setup, compare, try_seed};

#[test]
fn random_programs_give_the_interpreted_result() {
    for seed in 0..200 {
        try_seed(seed, 200).unwrap_or_else(|failure| panic!("{failure}"));
    }
}

fn kernel(body: &str) -> wavelift::Module {
    wavelift::parse(format!(
        "define amdgpu_kernel void @k(ptr addrspace(1) %out) {{
         entry:
           %id = call i32 @llvm.amdgcn.workitem.id.x()
           %at = getelementptr i32, ptr addrspace(1) %out, i32 %id
           {body}
           store i32 %x, ptr addrspace(1) %at
           ret void
         }}"
    ))
    .unwrap()
}

fn interpreted(body: &str) -> Result<Vec<u32>, Stop> {
    let (module, mut buffers) = (kernel(body), [vec![0; 16]]);
    let kernel = module.ir().find_function(KERNEL).unwrap();
    interpret::run(module.ir(), kernel, Workgroup { items: 4, wave_size: 32 }, &mut buffers)?;
    Ok(buffers[0].as_chunks().0.iter().copied().map(u32::from_le_bytes).collect())
}

#[test]
fn lanes_meet_in_each_iteration_and_after_the_loop() {
    let body = "br label %loop
        done:
          %all = call i32 @llvm.amdgcn.ballot.i32(i1 true)
          %high = shl i32 %all, 8
          %x = or i32 %high, %last
          br label %end
        loop:
          %i = phi i32 [0, %entry], [%next, %loop]
          %last = call i32 @llvm.amdgcn.ballot.i32(i1 true)
          %next = add i32 %i, 1
          %more = icmp ult i32 %i, %id
          br i1 %more, label %loop, label %done
        end:";
    assert_eq!(interpreted(body), Ok(vec![0xf0f, 0xf0e, 0xf0c, 0xf08]));
}

#[test]
fn what_the_ir_leaves_open_stops_the_interpreter() {
    let bodies = [
        "%x = add nuw i32 %id, -1",
        "%x = shl i32 %id, 32",
        "%x = udiv i32 1, %id",
        "%f = uitofp i32 %id to float\n %q = fdiv float %f, %f\n %x = bitcast float %q to i32",
        "%slot = alloca i32, addrspace(5)\n %x = load i32, ptr addrspace(5) %slot",
    ];
    for body in bodies {
        assert!(matches!(interpreted(body), Err(Stop::Undefined(_))), "{body}");
    }
}

#[test]
fn a_difference_is_reported() {
    // The two sides put the buffer at different addresses.
    let body = "%a = ptrtoint ptr addrspace(1) %out to i64\n %h = lshr i64 %a, 16\n %x = trunc i64 %h to i32";
    let case = Case { module: kernel(body), buffers: vec![vec![0; 1024]] };
    assert!(compare(&Setup::new(0), &case).unwrap_err().to_string().starts_with("buffer 0 has"));
}
