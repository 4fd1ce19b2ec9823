//! Tests of `glslink lsp`, through the protocol.

#![cfg(unix)]

mod client;
mod diagnostics;
mod editor;
mod navigation;
mod schema;
mod survival;
mod typing;

const VERTEX: &str = "#version 330
in vec4 corner;
out vec2 uv;
void main() { uv = corner.xy; gl_Position = corner; }
";

const FRAGMENT: &str = "#version 330
in vec2 uv;
out vec4 color;
void main() { color = vec4(uv, 0, 1); }
";
