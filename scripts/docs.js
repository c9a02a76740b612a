// Prints docs/relations.md, from the declarations of the rule base and their doc comments.
import { relative } from "node:path";
import { BUILT_IN_RULES, loadRules } from "#dist/passes/rules.js";
import { catalogOf, signatureOf, traitsOf } from "#dist/passes/rules/catalog.js";

const { database } = loadRules({ files: [], parameters: {} });
const { types, relations } = catalogOf(database);

const cell = (text) => text.replaceAll("\n", " ").replaceAll("|", "\\|");
const table = (headings, rows) =>
  [headings, headings.map(() => "---"), ...rows].map((row) => `| ${row.map(cell).join(" | ")} |`).join("\n");
const fileOf = ({ position }) => relative(BUILT_IN_RULES, position.source.name).replaceAll("\\", "/");

function section(file) {
  const rows = relations
    .filter((declaration) => fileOf(declaration) === file)
    .map((each) => [`\`${signatureOf(each)}\``, each.doc, traitsOf(database.program, each).join("; ")]);
  return `## [${file}](../rules/${file})\n\n${table(["Relation", "Meaning", "Traits"], rows)}`;
}

console.log(`<!-- Generated from rules/ by \`npm run docs\`. Edit the doc comments there. -->

# Relations

These are the \`public\` relations. Your rules and queries use them with no declaration, and they keep their names,
columns and meanings in later releases. \`loopwright rules\` lists them too, with the weights and parameters in force;
\`loopwright rules NAME\` shows the rules of any relation.

| Trait | Meaning |
| --- | --- |
| open | Your file may add facts and rules. All other relations are sealed |
| replaced by a column | Your row replaces the built-in row that has the same value there |
| replaceable | \`.override NAME\` drops the built-in rules |
| depends on the decision | Its rows differ from one loop order to another. No aggregate or recursion may range over it |

## Types

${table(
  ["Type", "Meaning"],
  types.map(({ name, doc }) => [`\`${name}\``, doc]),
)}

${[...new Set(relations.map(fileOf))].map(section).join("\n\n")}`);
