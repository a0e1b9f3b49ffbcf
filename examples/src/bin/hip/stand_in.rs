//! A stand-in for HIP with one buffer and one module, which holds its caller to the documented interface and
//! runs the kernel on the emulator.

use std::cell::RefCell;
use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::slice;

use wavelift_sim::CodeObject;

use crate::runtime::{
    Api, Handle, LAUNCH_BUFFER_POINTER, LAUNCH_BUFFER_SIZE, LAUNCH_END, Properties, Status,
};

const MEMORY: Handle = 0x1000 as Handle;
const MODULE: Handle = 0x2000 as Handle;
const FUNCTION: Handle = 0x3000 as Handle;

#[derive(Default)]
struct Device {
    memory: Option<Vec<u8>>,
    code: Option<CodeObject>,
    kernel: String,
}

thread_local!(static DEVICE: RefCell<Device> = RefCell::default());

pub fn live_objects() -> usize {
    DEVICE.with_borrow(|device| usize::from(device.memory.is_some()) + usize::from(device.code.is_some()))
}

macro_rules! functions {
    ($device:ident; $(fn $name:ident($($param:ident: $ty:ty),*) $body:block)*) => {
        $(#[allow(unused_unsafe, unused_variables)]
        unsafe extern "C" fn $name($($param: $ty),*) -> Status {
            // SAFETY: each pointer is used as HIP documents, and the caller promises as much.
            DEVICE.with_borrow_mut(|$device| unsafe { $body });
            0
        })*

        pub const API: Api = Api { error_string, $($name),* };
    };
}

extern "C" fn error_string(_: Status) -> *const c_char {
    c"no error".as_ptr()
}

functions! {
    device;
    fn init(flags: c_uint) { assert_eq!(flags, 0) }
    fn device_count(count: *mut c_int) { *count = 1 }
    fn properties(properties: *mut Properties, index: c_int) {
        let name = b"gfx90a:sramecc+:xnack-\0";
        (&mut (*properties).gcn_arch_name)[..name.len()].copy_from_slice(name);
    }
    fn malloc(memory: *mut Handle, len: usize) { (device.memory, *memory) = (Some(vec![0; len]), MEMORY) }
    fn free(memory: Handle) { assert!(memory == MEMORY && device.memory.take().is_some()) }
    fn copy_to_device(to: Handle, from: *const c_void, len: usize) {
        assert_eq!(to, MEMORY);
        device.memory.as_mut().unwrap()[..len].copy_from_slice(slice::from_raw_parts(from.cast(), len));
    }
    fn copy_to_host(to: *mut c_void, from: Handle, len: usize) {
        assert_eq!(from, MEMORY);
        slice::from_raw_parts_mut(to.cast(), len).copy_from_slice(&device.memory.as_ref().unwrap()[..len]);
    }
    fn load(module: *mut Handle, image: *const c_void) {
        // HIP is given no size, and takes the file to end with its section headers.
        let headers = image.byte_add(0x28).cast::<u64>().read_unaligned() as usize;
        let len = headers + 64 * usize::from(image.byte_add(0x3c).cast::<u16>().read_unaligned());
        (device.code, *module) = (Some(CodeObject::load(slice::from_raw_parts(image.cast(), len)).unwrap()), MODULE);
    }
    fn unload(module: Handle) { assert!(module == MODULE && device.code.take().is_some()) }
    fn function(function: *mut Handle, module: Handle, name: *const c_char) {
        assert_eq!(module, MODULE);
        (device.kernel, *function) = (CStr::from_ptr(name).to_str().unwrap().to_owned(), FUNCTION);
    }
    fn launch(
        function: Handle, gx: c_uint, gy: c_uint, gz: c_uint, bx: c_uint, by: c_uint, bz: c_uint,
        lds: c_uint, stream: Handle, params: *mut Handle, extra: *mut Handle
    ) {
        assert!(function == FUNCTION && params.is_null());
        let [first_key, arguments, second_key, size, end] = *extra.cast::<[Handle; 5]>();
        let keys = [first_key, second_key, end].map(Handle::addr);
        assert_eq!(keys, [LAUNCH_BUFFER_POINTER, LAUNCH_BUFFER_SIZE, LAUNCH_END]);
        let arguments = slice::from_raw_parts(arguments.cast::<u8>(), *size.cast());
        assert_eq!(arguments[..8], (MEMORY as u64).to_le_bytes());
        let launch = device.code.as_ref().unwrap().launch(&device.kernel).grid([gx, gy, gz]).block([bx, by, bz]);
        let launch = launch.dynamic_lds(lds).buffer(device.memory.as_mut().unwrap());
        arguments[8..].chunks(4).fold(launch, |launch, value| launch.value(value)).run().unwrap();
    }
    fn synchronize() {}
}
