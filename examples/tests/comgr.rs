//! AMD's code object manager, through which HIP and OpenCL read code objects, reads ours.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr::null_mut;

use libloading::Library;
use wavelift::{Compiler, Program, Target};

const SOURCE: &str = "
    @counter = protected addrspace(1) global [3 x i32] zeroinitializer
    @shared = addrspace(3) global [100 x i32] poison
    declare ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
    define amdgpu_kernel void @first(i8 %byte, ptr addrspace(1) %out, <4 x float> %colour) {
      store <4 x float> %colour, ptr addrspace(1) %out
      store volatile i8 %byte, ptr addrspace(3) @shared
      ret void
    }
    define amdgpu_kernel void @second() {
      %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
      %groups = load i32, ptr addrspace(4) %hidden
      store i32 %groups, ptr addrspace(1) @counter
      ret void
    }";

/// Processors that are newer than comgr 2.8, from ROCm 6.3.
const TOO_NEW: [&str; 2] = ["gfx950", "gfx1153"];

/// Values of the enumerations in `amd_comgr.h`.
const RELOCATABLE: c_int = 7;
const EXECUTABLE: c_int = 8;
const SYMBOL_TYPE: c_int = 2;
const SYMBOL_SIZE: c_int = 3;
const OBJECT: u64 = 1;
const FUNCTION: u64 = 2;

/// A data object, a symbol or a node of metadata.
#[derive(Clone, Copy, Default)]
#[repr(C)]
struct Handle(u64);

struct Comgr(Library);

/// Calls a function of comgr, and asserts that it succeeds.
macro_rules! call {
    ($comgr:expr, $name:expr, $($argument:expr => $ty:ty),*) => {{
        // SAFETY: the types are those in `amd_comgr.h`, and each pointer is to as much as the function uses.
        let status = unsafe {
            $comgr.0.get::<unsafe extern "C" fn($($ty),*) -> c_int>($name).unwrap()($($argument),*)
        };
        assert_eq!(status, 0, "{}", $name);
    }};
}

impl Comgr {
    fn open() -> Self {
        let names = ["libamd_comgr.so.3", "libamd_comgr.so.2"].map(String::from);
        let path = std::env::var("COMGR_LIBRARY").into_iter().chain(names);
        // SAFETY: the initialisers of comgr ask nothing of the program.
        let library = path.into_iter().find_map(|name| unsafe { Library::new(name) }.ok());
        Self(library.expect("libamd_comgr is missing; COMGR_LIBRARY may give its path"))
    }

    fn data(&self, kind: c_int, bytes: &[u8]) -> Handle {
        let mut data = Handle::default();
        call!(self, "amd_comgr_create_data", kind => c_int, &mut data => *mut Handle);
        call!(self, "amd_comgr_set_data", data => Handle, bytes.len() => usize, bytes.as_ptr() => *const u8);
        data
    }

    /// The result of a function that gives first the size of a string and then the string.
    fn string(&self, function: &str, of: Handle) -> String {
        let mut size = 0;
        call!(self, function, of => Handle, &mut size => *mut usize, null_mut() => *mut u8);
        let mut bytes = vec![0; size];
        call!(self, function, of => Handle, &mut size => *mut usize, bytes.as_mut_ptr() => *mut u8);
        CStr::from_bytes_until_nul(&bytes).unwrap().to_str().unwrap().to_owned()
    }

    /// The type and the size of a symbol.
    fn symbol(&self, data: Handle, name: &CStr) -> [u64; 2] {
        let mut symbol = Handle::default();
        call!(self, "amd_comgr_symbol_lookup", data => Handle, name.as_ptr() => *const c_char, &mut symbol => *mut Handle);
        [SYMBOL_TYPE, SYMBOL_SIZE].map(|attribute| {
            let mut value = 0u64;
            let place = (&raw mut value).cast();
            call!(self, "amd_comgr_symbol_get_info", symbol => Handle, attribute => c_int, place => *mut c_void);
            value
        })
    }

    fn entry(&self, map: Handle, key: &CStr) -> Handle {
        let mut node = Handle::default();
        call!(self, "amd_comgr_metadata_lookup", map => Handle, key.as_ptr() => *const c_char, &mut node => *mut Handle);
        node
    }

    fn text(&self, map: Handle, key: &CStr) -> String {
        self.string("amd_comgr_get_metadata_string", self.entry(map, key))
    }

    fn list(&self, map: Handle, key: &CStr) -> Vec<Handle> {
        let (list, mut len) = (self.entry(map, key), 0);
        call!(self, "amd_comgr_get_metadata_list_size", list => Handle, &mut len => *mut usize);
        let mut items = vec![Handle::default(); len];
        for (index, item) in items.iter_mut().enumerate() {
            call!(self, "amd_comgr_index_list_metadata", list => Handle, index => usize, item => *mut Handle);
        }
        items
    }

    fn check_metadata(&self, data: Handle, program: &Program) {
        let mut root = Handle::default();
        call!(self, "amd_comgr_get_data_metadata", data => Handle, &mut root => *mut Handle);
        let nodes = self.list(root, c"amdhsa.kernels");
        assert_eq!(nodes.len(), 2);
        for (node, kernel) in nodes.into_iter().zip(program.kernels()) {
            assert_eq!(self.text(node, c".symbol"), format!("{}.kd", kernel.name()));
            for (key, expected) in [
                (c".vgpr_count", kernel.vgprs()),
                (c".sgpr_count", kernel.sgprs()),
                (c".group_segment_fixed_size", kernel.lds_bytes()),
                (c".private_segment_fixed_size", kernel.scratch_bytes()),
                (c".kernarg_segment_size", kernel.argument_bytes()),
                (c".kernarg_segment_align", kernel.argument_align()),
                (c".max_flat_workgroup_size", kernel.max_workgroup_size()),
            ] {
                assert_eq!(self.text(node, key), expected.to_string(), "{key:?}");
            }
            let place =
                |argument| [c".offset", c".size"].map(|key| self.text(argument, key).parse::<u32>().unwrap());
            let found: Vec<_> = self.list(node, c".args").into_iter().map(place).collect();
            assert_eq!(found, kernel.arguments().map(|it| [it.offset(), it.size()]).collect::<Vec<_>>());
        }
    }
}

#[test]
#[ignore = "needs libamd_comgr 2.8 or later"]
fn comgr_reads_the_isa_name_symbols_and_metadata() {
    let (comgr, module) = (Comgr::open(), wavelift::parse(SOURCE).unwrap());
    let with_modes = ["gfx90a:sramecc+:xnack-", "gfx1010:xnack+"].map(|id| id.parse().unwrap());
    for target in Target::all().filter(|target| !TOO_NEW.contains(&target.processor())).chain(with_modes) {
        println!("on {target}");
        let program = Compiler::new(target).compile(&module).unwrap();
        for (kind, bytes) in
            [(EXECUTABLE, program.code_object()), (RELOCATABLE, program.relocatable_object())]
        {
            let data = comgr.data(kind, &bytes.unwrap());
            assert_eq!(
                comgr.string("amd_comgr_get_data_isa_name", data),
                format!("amdgcn-amd-amdhsa--{target}")
            );
            assert_eq!(comgr.symbol(data, c"first")[0], FUNCTION);
            assert_eq!(comgr.symbol(data, c"second.kd"), [OBJECT, 64]);
            assert_eq!(comgr.symbol(data, c"counter"), [OBJECT, 12]);
            comgr.check_metadata(data, &program);
            call!(comgr, "amd_comgr_release_data", data => Handle);
        }
    }
}
