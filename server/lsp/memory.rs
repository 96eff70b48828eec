//! Giving freed memory back to the system.

/// glibc keeps what a closed log took for later use, unless it is asked.
pub fn release() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        #[expect(unsafe_code, reason = "`malloc_trim` has no preconditions")]
        unsafe extern "C" {
            safe fn malloc_trim(pad: usize) -> std::ffi::c_int;
        }
        malloc_trim(0);
    }
}
