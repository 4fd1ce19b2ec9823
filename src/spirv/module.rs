//! What the back end makes of a stage.

use super::map::BindingMap;

/// One stage's module. Its entry point is `main`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Module {
    /// The code.
    pub words: Vec<u32>,
    /// Where its resources are.
    pub map: BindingMap,
}

impl Module {
    /// The code as a `.spv` file holds it.
    pub fn bytes(&self) -> Vec<u8> {
        self.words.iter().flat_map(|word| word.to_le_bytes()).collect()
    }
}
