//! The C interface: the `glslink_*` functions, and OpenGL's entry points through `glslink_get_proc_address`.
//!
//! Each only translates: enumerants and pointers on one side, [`Context`](crate::st::Context) on the other. Raw pointers
//! are read and written in `pointers`, `current` and `exports` alone.
//!
//! | From the bottom | Holds |
//! |---|---|
//! | `enums`, `availability`, `pointers` | OpenGL's enumerants, the versions that have them, and its arrays and strings |
//! | `structs` | The structures of the header |
//! | `fetched` | The code that a context has fetched |
//! | `current` | The handle that C holds, and each thread's current one |
//! | `gl` | The entry points |
//! | `exports` | The `glslink_*` functions, whose comments go into `include/glslink.h` |

// Bare WebAssembly has no C to call it. A module would still export each function, and keep all the code they reach.
#![cfg(not(target_os = "unknown"))]

mod availability;
mod current;
mod enums;
mod exports;
mod fetched;
mod gl;
mod pointers;
mod structs;
