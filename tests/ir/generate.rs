//! Writes random GLSL programs that end, index in range and read nothing undefined.

use std::fmt::Write;

use glslink::Stage;

use crate::world::Random;

const PRELUDE: &str = "#version 430
struct S { float f; vec3 v; float a[2]; };
uniform float u0, u1; uniform vec4 uv; uniform int k; uniform float ua[4]; uniform S us;
layout(std140) uniform Block { mat3 um; };
uniform sampler2D image;
const float table[4] = float[](0.5, 0.0, 2.0, 1.0);
float g = 1.0;
";

/// A declaration without its name, its dimension, and the suffixes that name its floats.
const VARYINGS: [(&str, &str, &[&str]); 10] = [
    ("float", "", &[""]),
    ("vec2", "", &[".x", ".y"]),
    ("vec3", "", &[".x", ".y", ".z"]),
    ("vec4", "", &[".x", ".y", ".z", ".w"]),
    ("flat vec2", "", &[".x", ".y"]),
    ("flat ivec3", "", &[".x", ".y", ".z"]),
    ("flat dvec3", "", &[".x", ".y", ".z"]),
    ("noperspective vec2", "", &[".x", ".y"]),
    ("mat2", "", &["[0].x", "[0].y", "[1].x", "[1].y"]),
    ("vec2", "[2]", &["[0].x", "[0].y", "[1].x", "[1].y", "[k & 1].x"]),
];

type Varying = (&'static str, &'static str, &'static [&'static str]);

/// The stages of the program of this seed.
pub fn program(seed: u64) -> Vec<(Stage, String)> {
    let mut random = Random(seed);
    let stages: &[Stage] = match random.below(4) {
        0 => &[Stage::Vertex, Stage::Geometry, Stage::Fragment],
        _ => &[Stage::Vertex, Stage::Fragment],
    };
    let mut inputs = vec![VARYINGS[3], VARYINGS[1], VARYINGS[8]];
    let stage = |(index, &stage): (usize, &Stage)| {
        let count = 1 + random.below(6);
        let outputs = if stage == Stage::Fragment {
            vec![VARYINGS[3]; 2]
        } else {
            (0..count).map(|_| random.pick(&VARYINGS)).collect()
        };
        let mut writer =
            Writer { random: &mut random, text: PRELUDE.into(), leaves: Vec::new(), functions: 0, loops: 0, names: 0 };
        writer.shader(stage, index, &inputs, &outputs);
        inputs = outputs;
        (stage, writer.text)
    };
    stages.iter().enumerate().map(stage).collect()
}

struct Writer<'a> {
    random: &'a mut Random,
    text: String,
    /// The inputs and loop counters in scope, as floats.
    leaves: Vec<String>,
    functions: usize,
    loops: usize,
    names: usize,
}

impl Writer<'_> {
    fn shader(&mut self, stage: Stage, index: usize, inputs: &[Varying], outputs: &[Varying]) {
        let is_geometry = stage == Stage::Geometry;
        if is_geometry {
            self.text += "layout(triangles) in; layout(triangle_strip, max_vertices = 3) out;\n";
        }
        for (number, (ty, dimension, floats)) in inputs.iter().enumerate() {
            let (qualifier, ty) = ty.rsplit_once(' ').unwrap_or(("", ty));
            _ = writeln!(
                self.text,
                "{qualifier} in {ty} v{index}_{number}{}{dimension};",
                if is_geometry { "[]" } else { "" }
            );
            for float in *floats {
                let vertex = if is_geometry { self.random.pick(&["[0]", "[2]", "[k]"]) } else { "" };
                self.leaves.push(format!("float(v{index}_{number}{vertex}{float})"));
            }
        }
        for (number, (ty, dimension, _)) in outputs.iter().enumerate() {
            let (qualifier, ty) = ty.rsplit_once(' ').unwrap_or(("", ty));
            _ = writeln!(self.text, "{qualifier} out {ty} v{}_{number}{dimension};", index + 1);
        }
        for function in 0..self.random.below(3) {
            _ = writeln!(self.text, "float f{function}(float p, inout vec4 q) {{");
            self.body(true);
            let result = self.float(2);
            _ = writeln!(self.text, "q = w + q.yzwx; return p + {result}; }}");
            self.functions += 1;
        }
        self.text += "void main() {\n";
        self.body(false);
        self.text += if is_geometry { "for (int n = 0; n < 3; n++) { x += float(n);\n" } else { "{\n" };
        self.outputs(index + 1, outputs);
        self.text += match stage {
            Stage::Fragment => "if (x > 6.0) discard; } }\n",
            Stage::Geometry => "gl_Position = gl_in[n].gl_Position; EmitVertex(); } }\n",
            _ => "gl_Position = w; } }\n",
        };
    }

    /// Stores values of every kind that the cross-stage optimiser looks for.
    fn outputs(&mut self, index: usize, outputs: &[Varying]) {
        let mut last = self.float(1);
        for (number, (ty, _, floats)) in outputs.iter().enumerate() {
            for float in *floats {
                let [a, b] = [(); 2].map(|()| self.random.pick(&self.leaves));
                last = match self.random.below(8) {
                    0 => last,
                    1 => self.random.pick(&["1.0", "u0", "uv.y * u1 + ua[2]", "um[1].z"]).into(),
                    2 | 3 => format!("{a} * u0 - {b}"),
                    4 => format!("dot(vec2({a}, {b}), uv.zw)"),
                    _ => self.float(2),
                };
                let cast = if ty.contains("ivec") { "int" } else { "" };
                _ = writeln!(self.text, "v{index}_{number}{float} = {cast}({last});");
            }
        }
    }

    fn body(&mut self, returns: bool) {
        self.text += "float x = u0, y = 2.0; vec4 w = uv; float a[4] = ua; S s = us, t = S(1.0, vec3(0.0), float[](2.0, 3.0));\n";
        for _ in 0..self.random.below(6) {
            self.statement(3, returns);
        }
    }

    fn block(&mut self, depth: usize, returns: bool) {
        self.text += "{\n";
        (0..self.random.below(3)).for_each(|_| self.statement(depth, returns));
        match self.random.below(8) {
            0 if self.loops > 0 => self.text += "break;\n",
            1 if self.loops > 0 => self.text += "continue;\n",
            2 if returns => self.text += "return x;\n",
            _ => {}
        }
        self.text += "}\n";
    }

    fn statement(&mut self, depth: usize, returns: bool) {
        let (value, condition, index) = (self.float(2), self.condition(1), self.index());
        match self.random.below(if depth == 0 { 7 } else { 14 }) {
            0 | 1 => {
                _ = writeln!(
                    self.text,
                    "{} = {value};",
                    self.random.pick(&["x", "y", "g", "w.y", "s.f", "t.v.z", "s.a[1]"])
                )
            }
            2 => _ = writeln!(self.text, "a[{index}] += {value};"),
            3 => _ = writeln!(self.text, "w.zx = w.xy * vec2({value}, 0.0);"),
            4 => {
                self.text += self.random.pick(&[
                    "s = t;\n",
                    "t.a = s.a;\n",
                    "{ float z = x; x = y; y = z; }\n",
                    "s.v = um * w.xyz;\n",
                ])
            }
            5 | 6 if self.functions > 0 => {
                _ = writeln!(self.text, "y = f{}({value}, w);", self.random.below(self.functions))
            }
            5 | 6 => _ = writeln!(self.text, "x += {value};"),
            7..=9 => {
                _ = write!(self.text, "if ({condition}) ");
                self.block(depth - 1, returns);
                self.text += "else ";
                self.block(depth - 1, returns);
            }
            10 => {
                _ = writeln!(self.text, "switch ({index}) {{");
                for label in ["case 0: ", "default: ", "case 2: "] {
                    self.text += label;
                    self.block(depth - 1, returns);
                    self.text += self.random.pick(&["", "break;\n"]);
                }
                self.text += "}\n";
            }
            _ => self.repeat(depth - 1, returns),
        }
    }

    fn repeat(&mut self, depth: usize, returns: bool) {
        self.names += 1;
        let (counter, bound) = (format!("i{}", self.names), self.random.pick(&["0", "1", "3", "4", "k"]));
        let (start, end) = match self.random.below(4) {
            0 => (format!("{{ int {counter} = 0; do "), format!("while (++{counter} < {bound}); }}\n")),
            1 => (format!("for (float {counter} = 1.0; {counter} > 0.1; {counter} *= 0.5) "), String::new()),
            _ => (format!("for (int {counter} = 0; {counter} < {bound}; {counter}++) "), String::new()),
        };
        self.text += &start;
        self.leaves.push(format!("float({counter})"));
        self.loops += 1;
        self.block(depth, returns);
        self.loops -= 1;
        self.leaves.pop();
        self.text += &end;
    }

    fn index(&mut self) -> String {
        match self.leaves.last().filter(|_| self.loops > 0 && self.random.below(2) == 0) {
            Some(counter) => format!("int({counter}) & 3"),
            None => self.random.pick(&["0", "1", "2", "3", "k"]).into(),
        }
    }

    fn condition(&mut self, depth: usize) -> String {
        match self.random.below(if depth == 0 { 4 } else { 6 }) {
            0 => self.random.pick(&["true", "false", "k == 1"]).into(),
            1..=3 => format!("{} < {}", self.float(0), self.float(depth)),
            _ => format!("({} {} !({}))", self.condition(0), self.random.pick(&["&&", "||"]), self.condition(0)),
        }
    }

    fn float(&mut self, depth: usize) -> String {
        let choice = self.random.below(if depth == 0 { 6 } else { 14 });
        let [a, b] = [(); 2].map(|()| if choice >= 6 { self.float(depth - 1) } else { String::new() });
        match choice {
            0 => self.random.pick(&["0.0", "1.0", "0.5", "(-1.0)", "u0", "u1"]).into(),
            1 | 2 => self.random.pick(&["x", "y", "g", "w.x", "w.z", "s.f", "s.v.z", "t.a[1]", "t.v.x"]).into(),
            3 => format!("{}[{}]", self.random.pick(&["a", "a", "ua", "table"]), self.index()),
            4 | 5 => self.random.pick(&self.leaves),
            6..=9 => format!("({a} {} {b})", self.random.pick(&["+", "-", "*"])),
            10 => format!("({} ? {a} : {b})", self.condition(0)),
            11 => format!("{}({a}, {b})", self.random.pick(&["min", "max"])),
            12 => {
                format!("dot(vec3({a}, 0.0, 1.0), mix(w.xyz, vec3({b}), {}))", self.random.pick(&["0.0", "0.5", "1.0"]))
            }
            _ => format!("textureLod(image, vec2({a}, {b}), 0.0).y"),
        }
    }
}
