//! Where WebGL's preprocessor differs from that of GLSL ES.

use super::Preprocessor;
use crate::diagnostics::codes;
use crate::frontend::token::{Kind, Token};

impl Preprocessor<'_> {
    /// The limit holds for every token of the file that has just been opened, even one that is never used.
    pub(super) fn check_token_lengths(&mut self) {
        let Some(longest) = self.target.webgl().map(|version| version.longest_name()) else { return };
        if let Some(token) = self.file.first_token_longer_than(longest) {
            self.reporter.move_to(self.unit.tokens.len());
            self.reporter.error(codes::WEBGL, token, format!("WebGL allows tokens of at most {longest} characters"));
        }
    }

    /// Checks the replacement of a macro in a condition, which stands in `pending` from `first` on.
    pub(super) fn check_no_defined_in_replacement(&mut self, name: &Token, first: usize) {
        if !self.target.is_webgl() || self.is_as_in_c() {
            return;
        }
        let is_defined = |token: &Token| token.kind == Kind::Word && self.spelling(token) == "defined";
        if self.pending.iter().skip(first).any(is_defined) {
            self.reporter.error(codes::WEBGL, name, "in WebGL a macro in a condition cannot expand to `defined`");
        }
    }

    /// Whether an `#extension` with this behaviour may follow code. It then holds for the whole shader.
    pub(super) fn may_come_late(&self, behaviour: &Token) -> bool {
        self.target.is_webgl() && self.unit.language.version.number == 100 && self.spelling(behaviour) != "disable"
    }
}
