// Generates the parsers and compiles src/ into dist/: the library as one module a file, and the command as one bundle.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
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
buildSync({ entryPoints: modules.map((file) => `src/${file}`), outdir: "dist", outbase: "src", target: "node20" });

// One CommonJS file starts much sooner than a hundred modules, and V8 scans a minified one sooner still.
buildSync({
  entryPoints: ["src/cli/main.ts"],
  outfile: "dist/cli/loopwright.cjs",
  bundle: true,
  minify: true,
  lineLimit: 200,
  platform: "node",
  target: "node20",
  banner: {
    js: '#!/usr/bin/env node\n"use strict";\nconst bundleUrl = require("node:url").pathToFileURL(__filename).href;',
  },
  define: { "import.meta.url": "bundleUrl" },
});
