// Shaders that would overflow a stack if any phase recursed on them without a bound.

import type { Program } from "./sample.js";

function program(name: string, globals: string, body: string): Program {
  const source = `#version 430
uniform float u; uniform int k; out vec4 o;
${globals}
void main() { float x = u;
${body}
o = vec4(x); }`;
  return { name, shaders: [{ stage: "fragment", source, file: "deep.frag" }], options: { warn: ["all"] } };
}

function lines(count: number, line: (index: number) => string): string {
  return Array.from({ length: count }, (_, index) => `${line(index)}\n`).join("");
}

function nested(depth: number, open: string, middle: string, close: string): string {
  return open.repeat(depth) + middle + close.repeat(depth);
}

/** Long chains, and nesting just below each limit of `docs/limits.md`. All of them link. */
export function longPrograms(): Program[] {
  const calls = lines(2000, (n) => `float f${n + 1}(float a) { return f${n}(a) + u; }`);
  const branches = lines(500, (n) => `void f${n + 1}(inout float a) { if (a > ${n}.0) { a = sin(a); f${n}(a); } }`);
  const macros = lines(5000, (n) => `#define M${n + 1} M${n}`);
  const structures = lines(60, (n) => `struct S${n + 1} { S${n} s; };`);
  return [
    program("a sum", "", `x = u${" + x".repeat(45_000)};`),
    program("a chain of &&", "", `if (x > 0.0${" && sin(x) < u".repeat(3000)}) x = 1.0;`),
    program("a chain of assignments", "", `x${" = x".repeat(20_000)};`),
    program("a chain of swizzles", "", `x = x${".x".repeat(20_000)};`),
    program("a chain of else if", "", `${lines(3000, (n) => `if (u < ${n}.0) x = sin(x + ${n}.0); else`)};`),
    program("a chain of ?:", "", `x = ${lines(3000, (n) => `k == ${n} ? x + ${n}.0 :`)} u;`),
    program("a chain of statements", "", "x = sin(x) + u;\n".repeat(10_000)),
    program(
      "a chain of returns",
      "",
      lines(1000, (n) => `if (sin(x + ${n}.0) > 0.5) return;`),
    ),
    program("a chain of calls", `float f0(float a) { return a; }\n${calls}`, "x = f2000(x);"),
    program("calls in branches", `void f0(inout float a) { a = u; }\n${branches}`, "f500(x);"),
    program("a chain of macros", `#define M0 u\n${macros}`, "x = M5000;"),
    program("nested macro calls", "#define F(a) a", `x = ${nested(195, "F(", "u", ")")};`),
    program("a nested condition", `#if ${nested(195, "(", "1", ")")}\n#endif`, ""),
    program("nested groups", nested(5000, "#if 1\n", "", "#endif\n"), ""),
    program("nested structures", `struct S0 { float s; };\n${structures} uniform S60 s;`, `x = ${"s.".repeat(61)}s;`),
    program("nested arrays", `uniform float a${"[1]".repeat(60)};`, `x = a${"[0]".repeat(60)};`),
  ];
}

/** One program for each construct that nests. */
export function nestedPrograms(depth: number): Program[] {
  const bodies = {
    brackets: `x = ${nested(depth, "(", "u", ")")};`,
    sums: `x = ${nested(depth, "(u + ", "u", ")")};`,
    calls: `x = ${nested(depth, "sin(", "u", ")")};`,
    constructors: `x = ${nested(depth, "float(", "u", ")")};`,
    negations: `x = ${nested(depth, "- ", "u", "")};`,
    selections: `x = ${nested(depth, "k == 1 ? ", "u", " : x")};`,
    indices: `int a[1] = int[](0); x = ${nested(depth, "a[", "0", "]")};`,
    blocks: nested(depth, "{", "x = 1.0;", "}"),
    branches: nested(depth, "if (x < u) ", "x = 1.0;", ""),
    loops: nested(depth, "for (; x < u;) ", "x += 1.0;", ""),
    switches: nested(depth, "switch (k) { default: ", "x = 1.0;", "}"),
  };
  return Object.entries(bodies).map(([name, body]) => program(`${name}, ${depth} deep`, "", body));
}

/** Past a limit, or with sizes that 32 bits cannot hold. None of them links. */
export function runawayPrograms(): Program[] {
  const calls = lines(40, (n) => `float f${n + 1}(float a) { return f${n}(f${n}(a)); }`);
  const structures = lines(40, (n) => `struct S${n + 1} { S${n} a, b; };`);
  return [
    program("too long a sum", "", `x = u${" + x".repeat(60_000)};`),
    program("too deep a condition", `#if ${"(".repeat(1000)}1\n#endif`, ""),
    program("too many macro calls", "#define F(a) a", `x = ${nested(1000, "F(", "u", ")")};`),
    program("structures that double", `struct S0 { float a; };\n${structures}`, ""),
    program("calls that double", `float f0(float a) { return sin(a); }\n${calls}`, "x = f40(x);"),
    program("a huge local", "", "float a[2000000000];"),
    program("a local of 2^32 elements", "", "float a[65536][65536];"),
    program("a block of 2^32 bytes", "uniform B { vec4 a[268435456]; };", "x = a[k].x;"),
    program("2^32 blocks", "uniform B { vec4 a; } b[65536][65536];", "x = b[k][k].a.x;"),
    program("2^32 samplers", "uniform sampler2D s[65536][65536];", "x = texture(s[k][k], vec2(u)).x;"),
  ];
}
