/** Writes OpenScop. Each row gets a comment that says it in names. */
import { arrayNames, statementBody, parameterNames } from "./extensions.js";
import type { Extension, Part, Relation, Scop, ScopStatement } from "./syntax.js";

export function printScops(scops: readonly Scop[]): string {
  return scops.map((scop) => `${linesOf(scop).join("\n")}\n`).join("\n");
}

const extensionText = ({ tag, text }: Extension): string => `<${tag}>${text}</${tag}>`;

function linesOf(scop: Scop): string[] {
  const { language, context, parameters, statements, extensions, notes = [] } = scop;
  const [names, arrays] = [parameterNames(scop), arrayNames(scop)];

  function partLines(type: Relation["type"], part: Part, iterators: readonly string[]): string[] {
    const { outputs, inputs, locals, rows } = part;
    const numbered = (length: number, name: (at: number) => string): string[] =>
      Array.from({ length }, (_, at) => name(at));
    const output = (at: number): string =>
      type === "DOMAIN" ? iterators[at] : type === "SCATTERING" ? `c${at + 1}` : at === 0 ? "Arr" : `[${at}]`;
    const columns = [
      ...numbered(outputs, output),
      ...numbered(inputs, (at) => iterators[at]),
      ...numbered(locals, (at) => `l${at + 1}`),
      ...names,
    ];
    const comment = ([kind, ...factors]: readonly bigint[]): string => {
      const isArray = columns[0] === "Arr" && kind === 0n && factors[0] === -1n && !factors.slice(1, -1).some(Boolean);
      return (isArray && arrays.get(String(factors.at(-1)))) || constraintText(kind === 0n, factors, columns);
    };
    return [
      [rows.length, outputs + inputs + locals + part.parameters + 2, outputs, inputs, locals, part.parameters].join(
        " ",
      ),
      ...rows.map((row) => `${row.map((number) => ` ${String(number).padStart(3)}`).join("")}   ## ${comment(row)}`),
    ];
  }

  const relationLines = ({ type, parts }: Relation, iterators: readonly string[]): string[] => [
    type,
    ...(parts.length === 1 ? [] : ["# Parts of the union", String(parts.length)]),
    ...parts.flatMap((part) => partLines(type, part, iterators)),
    "",
  ];

  const statementLines = (statement: ScopStatement, at: number): string[] => [
    `# Statement ${at + 1}, and the number of its relations`,
    String(statement.relations.length),
    "",
    ...statement.relations.flatMap((relation) => relationLines(relation, statementBody(statement, at + 1).iterators)),
    "# Its extensions",
    String(statement.extensions.length),
    ...statement.extensions.map(extensionText),
    "",
  ];

  return [
    ...notes.map((note) => `# ${note.replace(/[\r\n<]/g, " ")}`),
    "<OpenScop>",
    "",
    "# Language",
    language,
    "",
    ...relationLines(context, []),
    "# Whether the parameters have names",
    ...(parameters ? ["1", "<strings>", parameters.join(" "), "</strings>"] : ["0"]),
    "",
    "# Statements",
    String(statements.length),
    "",
    ...statements.flatMap(statementLines),
    ...extensions.flatMap((extension) => [extensionText(extension), ""]),
    "</OpenScop>",
  ];
}

/** What is negative goes to the other side. */
function constraintText(isEquality: boolean, factors: readonly bigint[], names: readonly string[]): string {
  const side = (sign: bigint): string =>
    factors
      .flatMap((factor, at) => {
        const [size, name] = [factor * sign, names.at(at)];
        return size <= 0n ? [] : at === factors.length - 1 ? String(size) : size === 1n ? name : `${size}*${name}`;
      })
      .join(" + ") || "0";
  return isEquality ? `${side(-1n)} == ${side(1n)}` : `${side(1n)} >= ${side(-1n)}`;
}
