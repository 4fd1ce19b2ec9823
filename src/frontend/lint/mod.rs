//! Finds what is legal, or tolerated, and yet behaves differently from one GPU to the next.
//!
//! | Module | Does |
//! |---|---|
//! | `sites` | Remembers, while a function is lowered, which tokens its instructions come from |
//! | `spelling` | Looks in the tokens for words that some platforms refuse |
//! | `flow` | Follows `main` through its calls, branches and loops |
//!
//! What `flow` finds goes into the object's interface, since only the linker knows which outputs matter.

mod flow;
mod sites;
mod spelling;

pub use self::flow::follow_main;
pub use self::sites::{Operation, Sites};
pub use self::spelling::check_spelling;
