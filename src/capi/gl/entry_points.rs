//! The macro that declares OpenGL's entry points.

/// Defines `address`, which finds these entry points by name. A body has the current [`Context`](crate::st::Context) and
/// gives a [`GlResult`](crate::st::GlResult). After `=` stands what the entry point returns if that is an error. In
/// brackets stand the [features](crate::st::features) without which a strict target refuses the call.
macro_rules! entry_points {
    ($(
        $name:ident $([$($feature:ident),*])? ($gl:pat $(, $parameter:ident: $ty:ty)*)
        $(-> $result:ty = $fallback:literal)? $body:block
    )*) => {
        pub(super) fn address(name: &str) -> Option<*const std::ffi::c_void> {
            match name {
                $(stringify!($name) => {
                    extern "system" fn entry($($parameter: $ty),*) $(-> $result)? {
                        let result = $crate::capi::current::call(|context| {
                            $($($crate::capi::availability::offer(context, $crate::st::features::$feature)?;)*)?
                            let $gl = context;
                            $body
                        });
                        result.unwrap_or(entry_points!(@fallback $($fallback)?))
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
