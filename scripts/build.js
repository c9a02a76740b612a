// Generates the parsers and compiles src/ into dist/: the library as one module a file, and the command as one bundle.
import { spawnSync } from "node:child_process";
import { chmodSync, copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { buildSync } from "esbuild";
import peggy from "peggy";

// Each folder of grammar/ is one parser. Its start.peggy comes first, and rules named Start... are its entry points.
const parsers = readdirSync("grammar", { withFileTypes: true }).filter((entry) => entry.isDirectory());

mkdirSync("dist/grammar", { recursive: true });
for (const { name } of parsers) {
  const files = new Set(["start.peggy", ...readdirSync(`grammar/${name}`).filter((file) => file.endsWith(".peggy"))]);
  const sources = [...files]
    .map((file) => `grammar/${name}/${file}`)
    .map((source) => ({ source, text: readFileSync(source, "utf8") }));
  const allowedStartRules = sources[0].text.match(/^Start\w*/gm);
  writeFileSync(
    `dist/grammar/${name}.js`,
    peggy.generate(sources, { output: "source", format: "es", allowedStartRules }),
  );
  writeFileSync(`dist/grammar/${name}.d.ts`, readFileSync("grammar/parser.d.ts"));
}

const modules = readdirSync("src", { recursive: true }).filter((file) => /^(?!cli).*(?<!\.d)\.ts$/.test(file));
// Tests give the first of these other machines to read, run under the settings of the second, and call the third.
modules.push("cli/host.ts", "cli/v8.ts", "cli/compile/command.ts");
buildSync({ entryPoints: modules.map((file) => `src/${file}`), outdir: "dist", outbase: "src", target: "node20" });

const { parsedAhead, pathOfParsed } = await import("../dist/passes/rules/parsed.js");
for (const file of readdirSync("rules", { recursive: true }).filter((name) => name.endsWith(".dl"))) {
  const name = join("rules", file);
  const path = pathOfParsed("rules", name);
  mkdirSync(dirname(path), { recursive: true });
  try {
    writeFileSync(path, JSON.stringify(parsedAhead({ name, text: readFileSync(name, "utf8") })));
  } catch {
    // Each run parses such a file, and reports its error or reads its numbers that are too large for JSON.
  }
}

// This patches the text of logic-solver's minisat.js. All other use of its internals is in src/select/minisat.ts.
// Without its "use asm", MiniSat is plain JavaScript that the bundle and its code cache can hold.
const minisat = readFileSync(createRequire(import.meta.url).resolve("logic-solver/minisat.js"), "utf8");
// One direct eval, even if never called, would keep V8 from optimizing any use of the bundle's variables.
const plain = minisat.replace(/["']use asm["'];?/, "").replaceAll(/\beval\(/g, "(0, eval)(");
writeFileSync(
  "dist/select/plain-minisat.js",
  `/*! MiniSat, from logic-solver. Both are under the MIT license. */
export function start(ArrayBuffer) { var module;\n${plain}\nreturn C_MINISAT(); }\n`,
);
writeFileSync("dist/select/plain-minisat.d.ts", "export function start(heap: unknown): unknown;\n");

const bundling = { bundle: true, platform: "node", target: "node20" };
buildSync({
  ...bundling,
  entryPoints: ["src/cli/launch.ts"],
  outfile: "dist/cli/loopwright.cjs",
  banner: { js: "#!/usr/bin/env node" },
});
chmodSync("dist/cli/loopwright.cjs", 0o755);
buildSync({ ...bundling, entryPoints: ["src/cli/warm-up.ts"], outfile: "dist/cli/warm-up.cjs" });
buildSync({ ...bundling, entryPoints: ["src/cli/compile/launcher.ts"], outfile: "dist/cli/launcher.cjs" });
for (const name of ["warm-up.mlir", "warm-up.c"]) copyFileSync(`scripts/${name}`, `dist/cli/${name}`);

// The bundle is one function, for launch.ts to call. Names stay, for stack traces and profiles.
buildSync({
  ...bundling,
  entryPoints: ["src/cli/bundle.ts"],
  outfile: "dist/cli/bundle.js",
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  banner: {
    js: '(function (require, __filename) {"use strict";\nconst module = {};\nconst bundleUrl = require("node:url").pathToFileURL(__filename).href;',
  },
  footer: { js: "return module.exports.parts;})" },
  define: { "import.meta.url": "bundleUrl" },
  supported: { "dynamic-import": false },
});

// The first run of each pass makes its code cache.
for (const pass of ["-affine-loop-interchange", "-affine-loop-optimize"])
  spawnSync(process.execPath, ["dist/cli/loopwright.cjs", pass, "--version"], {
    stdio: ["ignore", "ignore", "inherit"],
  });
