//! The few calls of the HIP runtime that load and launch a code object, as `hip_runtime_api.h` declares them.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::ptr::null_mut;

use libloading::Library;

use crate::Result;

const LIBRARIES: [&str; 5] =
    ["libamdhip64.so", "libamdhip64.so.7", "libamdhip64.so.6", "amdhip64_7.dll", "amdhip64_6.dll"];

/// `hipError_t`, which is 0 for success.
pub type Status = c_int;
/// A module, a function, a stream or device memory.
pub type Handle = *mut c_void;

/// The keys of the `extra` list of `hipModuleLaunchKernel`.
pub const LAUNCH_BUFFER_POINTER: usize = 1;
pub const LAUNCH_BUFFER_SIZE: usize = 2;
pub const LAUNCH_END: usize = 3;

/// `hipDeviceProp_t` as the symbol `hipGetDeviceProperties` fills it. HIP 6 gave its new layout a new symbol.
#[repr(C, align(8))]
pub struct Properties {
    before: [u8; 396],
    pub gcn_arch_name: [u8; 256],
    after: [u8; 140],
}

macro_rules! api {
    ($($field:ident = $symbol:ident($($param:ty),*) -> $result:ty;)*) => {
        /// The functions of the runtime.
        pub struct Api {
            $(pub $field: unsafe extern "C" fn($($param),*) -> $result,)*
        }

        impl Api {
            fn find(library: &'static Library) -> Result<Self> {
                // SAFETY: each type is that of the symbol's declaration, and the library is never closed.
                Ok(unsafe { Self { $($field: *library.get(stringify!($symbol))?,)* } })
            }
        }
    };
}

api! {
    error_string = hipGetErrorString(Status) -> *const c_char;
    init = hipInit(c_uint) -> Status;
    device_count = hipGetDeviceCount(*mut c_int) -> Status;
    properties = hipGetDeviceProperties(*mut Properties, c_int) -> Status;
    malloc = hipMalloc(*mut Handle, usize) -> Status;
    free = hipFree(Handle) -> Status;
    copy_to_device = hipMemcpyHtoD(Handle, *const c_void, usize) -> Status;
    copy_to_host = hipMemcpyDtoH(*mut c_void, Handle, usize) -> Status;
    load = hipModuleLoadData(*mut Handle, *const c_void) -> Status;
    unload = hipModuleUnload(Handle) -> Status;
    function = hipModuleGetFunction(*mut Handle, Handle, *const c_char) -> Status;
    launch = hipModuleLaunchKernel(
        Handle, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, Handle, *mut Handle, *mut Handle
    ) -> Status;
    synchronize = hipDeviceSynchronize() -> Status;
}

impl Api {
    /// Opens the installed runtime.
    pub fn open() -> Result<Self> {
        // SAFETY: opening HIP runs its initialisers, which ask nothing of the program.
        let library = LIBRARIES.into_iter().find_map(|name| unsafe { Library::new(name) }.ok());
        // HIP starts threads, so it must stay loaded.
        Self::find(Box::leak(Box::new(library.ok_or("HIP is not installed")?)))
    }

    fn check(&self, call: &str, status: Status) -> Result<()> {
        if status == 0 {
            return Ok(());
        }
        // SAFETY: HIP gives a static C string for any status.
        let text = unsafe { CStr::from_ptr((self.error_string)(status)) };
        Err(format!("{call}: {}", text.to_string_lossy()).into())
    }
}

/// Device 0, which is the one that HIP uses until it is told otherwise.
pub struct Gpu(Api);

/// Device memory.
pub struct Buffer<'a> {
    api: &'a Api,
    memory: Handle,
    len: usize,
}

impl Gpu {
    pub fn first(api: Api) -> Result<Self> {
        let mut count = 0;
        // SAFETY: the flags must be 0, and `count` is a place for the result.
        let found = unsafe { (api.init)(0) == 0 && (api.device_count)(&mut count) == 0 };
        if found && count > 0 { Ok(Self(api)) } else { Err("HIP finds no GPU".into()) }
    }

    /// The processor with its modes, such as `gfx90a:sramecc+:xnack-`.
    pub fn target_id(&self) -> Result<String> {
        let mut properties = Properties { before: [0; _], gcn_arch_name: [0; _], after: [0; _] };
        // SAFETY: `properties` has the size and alignment of what the call fills.
        self.0.check("hipGetDeviceProperties", unsafe { (self.0.properties)(&mut properties, 0) })?;
        Ok(CStr::from_bytes_until_nul(&properties.gcn_arch_name)?.to_str()?.to_owned())
    }

    pub fn upload(&self, bytes: &[u8]) -> Result<Buffer<'_>> {
        let (api, len) = (&self.0, bytes.len());
        let mut buffer = Buffer { api, memory: null_mut(), len };
        // SAFETY: the first argument is a place for the result.
        api.check("hipMalloc", unsafe { (api.malloc)(&mut buffer.memory, len) })?;
        // SAFETY: both sides have `len` bytes, and the copy is over when the call returns.
        api.check("hipMemcpyHtoD", unsafe {
            (api.copy_to_device)(buffer.memory, bytes.as_ptr().cast(), len)
        })?;
        Ok(buffer)
    }

    /// Loads `code_object`, launches `kernel` along one axis, and waits for it.
    ///
    /// # Safety
    ///
    /// `code_object` is a whole ELF file, and with these `arguments` the kernel touches only memory that it may.
    pub unsafe fn run(
        &self,
        code_object: &[u8],
        kernel: &CStr,
        groups: u32,
        group_size: u32,
        arguments: &mut [u8],
    ) -> Result<()> {
        let (api, mut module, mut function, mut size) = (&self.0, null_mut(), null_mut(), arguments.len());
        let mut extra: [Handle; 5] = [
            LAUNCH_BUFFER_POINTER as Handle,
            arguments.as_mut_ptr().cast(),
            LAUNCH_BUFFER_SIZE as Handle,
            (&raw mut size).cast(),
            LAUNCH_END as Handle,
        ];
        // SAFETY: the caller vouches for the code and its arguments. All that HIP is pointed to outlives the
        // module, which is unloaded only once the kernel has ended or failed to start.
        unsafe {
            api.check("hipModuleLoadData", (api.load)(&mut module, code_object.as_ptr().cast()))?;
            let mut launch = || {
                api.check("hipModuleGetFunction", (api.function)(&mut function, module, kernel.as_ptr()))?;
                let (lds, stream, params, extra) = (0, null_mut(), null_mut(), extra.as_mut_ptr());
                let status =
                    (api.launch)(function, groups, 1, 1, group_size, 1, 1, lds, stream, params, extra);
                api.check("hipModuleLaunchKernel", status)?;
                api.check("hipDeviceSynchronize", (api.synchronize)())
            };
            launch().and(api.check("hipModuleUnload", (api.unload)(module)))
        }
    }
}

impl Buffer<'_> {
    /// What a kernel is given to reach it.
    pub fn address(&self) -> u64 {
        self.memory as u64
    }

    pub fn download(&self, bytes: &mut [u8]) -> Result<()> {
        let (to, len) = (bytes.as_mut_ptr().cast(), self.len.min(bytes.len()));
        // SAFETY: both sides have at least `len` bytes, and the copy is over when the call returns.
        self.api.check("hipMemcpyDtoH", unsafe { (self.api.copy_to_host)(to, self.memory, len) })
    }
}

impl Drop for Buffer<'_> {
    fn drop(&mut self) {
        // SAFETY: the memory came from `hipMalloc` or is null, and no kernel is running.
        unsafe { (self.api.free)(self.memory) };
    }
}
