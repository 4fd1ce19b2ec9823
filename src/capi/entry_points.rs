//! The macro that declares OpenGL's entry points.

/// Defines `address`, which finds these entry points by name. A body has the current [`Context`](crate::st::Context) and gives a
/// [`GlResult`](crate::st::GlResult); after `=` stands what the entry point returns if that is an error.
macro_rules! entry_points {
    ($($name:ident($gl:pat $(, $parameter:ident: $ty:ty)*) $(-> $result:ty = $fallback:literal)? $body:block)*) => {
        pub(super) fn address(name: &str) -> Option<*const std::ffi::c_void> {
            match name {
                $(stringify!($name) => {
                    extern "system" fn entry($($parameter: $ty),*) $(-> $result)? {
                        $crate::capi::current::call(|$gl| $body).unwrap_or(entry_points!(@fallback $($fallback)?))
                    }
                    Some(entry as *const std::ffi::c_void)
                })*
                _ => None,
            }
        }
    };
    (@fallback) => { () };
    (@fallback $value:literal) => { $value };
}

pub(super) use entry_points;
