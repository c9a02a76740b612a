/** `node test/releases/record.js NAME` writes NAME/recorded/ from the present build, which must be that release. */
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { optimize } from "loopwright";
import { format, resolveConfig } from "prettier";
import { fieldsPrinted, makeCalls } from "./calls.js";
import { answersByKey, errorsOf, inCopyOfFiles, printed, RELEASES } from "./releases.js";

const release = RELEASES.find(({ name }) => name === process.argv[2]);
if (!release) throw new Error("give the name of a folder in test/releases");

const output = (...args) => printed(release, { args });
const captured = (text, pattern) => [...text.matchAll(pattern)].map(([, first]) => first);
const table = (keys, valueOf) => Object.fromEntries(keys.map((key) => [key, valueOf(key)]));

function relationsIn(listing) {
  return [...listing.matchAll(/^ {4}(\w+\(.*\))(?: {2}\[(.*)\])?$/gm)].map(([, signature, traits]) => ({
    signature,
    traits: traits?.split("; ") ?? [],
  }));
}

function flags() {
  const flagsOf = (...command) =>
    captured(output(...command, "--help"), /^ {2}((?:-\w, )?--[\w-]+)/gm).flatMap((names) => names.split(", "));
  const commands = captured(output("--help").split("\nCommands:")[1], /^ {2}([a-z]+) /gm);
  return { "": flagsOf(), ...table(commands, flagsOf) };
}

/** For each pass, the values that each option takes; of the powers of two above 1, only the greatest. */
function passes() {
  const help = output("--help").split("\nPasses")[1];
  const [names, options] = [captured(help, /^ {2}-([\w-]+)/gm), captured(help, /^ {6}([\w-]+)/gm)];
  const powers = Array.from({ length: 20 }, (_, exponent) => String(2 << exponent));
  return table(names, (pass) => {
    const values = options.map((option) => {
      const takes = (value) => errorsOf(optimize("", { passes: `${pass}{${option}=${value}}` })).length === 0;
      return [option, [...["0", "1", "false", "true", "force"].filter(takes), ...powers.filter(takes).slice(-1)]];
    });
    return Object.fromEntries(values.filter(([, taken]) => taken.length > 0));
  });
}

function surface() {
  const [relations, terms, parameters] = output("rules").split(/^(?:Weights|Parameters)\./m);
  const values = [...parameters.matchAll(/^ {2}(\w+) +(\d+) /gm)].map(([, name, value]) => [name, Number(value)]);
  return {
    flags: flags(),
    passes: passes(),
    relations: relationsIn(relations),
    terms: captured(terms, /^ {2}(\S.*?) {2,}\d+ +\d+ /gm),
    parameters: Object.fromEntries(values),
  };
}

function ruleBase() {
  return inCopyOfFiles(release, (run, folder) => {
    run({ args: ["rules", "--export", "base"] });
    const files = readdirSync(join(folder, "base"), { recursive: true }).filter((name) => name.includes("."));
    return table(files.sort(), (name) => readFileSync(join(folder, "base", name), "utf8"));
  });
}

async function write(name, value) {
  const filepath = release.path("recorded", name);
  writeFileSync(filepath, await format(JSON.stringify(value), { ...(await resolveConfig(filepath)), filepath }));
}

const fieldsUnder = (file) => fieldsPrinted(makeCalls(release, release.module(file).CALLS));

mkdirSync(release.path("recorded"), { recursive: true });
await write("surface.json", surface());
await write("meanings.json", answersByKey(release, release.module("meanings.js").QUERY));
await write("fields.json", fieldsUnder("calls.js"));
await write("measure-fields.json", fieldsUnder("measure-calls.js"));
writeFileSync(release.ruleBase, gzipSync(JSON.stringify(ruleBase()), { level: 9 }));
