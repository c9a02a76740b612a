// Generates the parsers and compiles src/ into dist/, one module a file.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { buildSync } from "esbuild";
import peggy from "peggy";

/** Each parser's grammar files, the one with the start rule first, and its start rules if it has several. */
const PARSERS = {};

mkdirSync("dist/grammar", { recursive: true });
for (const [name, { files, allowedStartRules }] of Object.entries(PARSERS)) {
  const sources = files.map((file) => ({ source: `grammar/${file}`, text: readFileSync(`grammar/${file}`, "utf8") }));
  writeFileSync(
    `dist/grammar/${name}.js`,
    peggy.generate(sources, { output: "source", format: "es", allowedStartRules }),
  );
  writeFileSync(`dist/grammar/${name}.d.ts`, readFileSync("grammar/parser.d.ts"));
}

const modules = readdirSync("src", { recursive: true }).filter((file) => /(?<!\.d)\.ts$/.test(file));
buildSync({ entryPoints: modules.map((file) => `src/${file}`), outdir: "dist", outbase: "src", target: "node20" });
