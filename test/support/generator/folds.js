/** Writes accumulations: `x = (x op a) op b`. See statements.js for `context` and for operands. */
import { allNodes, placesOf, rootOf } from "./nodes.js";

/** The op for integers, and the one for floats. */
const OPS = {
  add: ["addi", "addf"],
  sub: ["subi", "subf"],
  "sub from": ["subi", "subf"],
  mul: ["muli", "mulf"],
  and: ["andi", "addf"],
  or: ["ori", "addf"],
  xor: ["xori", "addf"],
  min: ["minsi", "minimumf"],
  max: ["maxsi", "maximumf"],
  "unsigned min": ["minui", "minnumf"],
  "unsigned max": ["maxui", "maxnumf"],
};

/** The comparison for integers, and the one for floats. `select other` picks a value that it did not compare. */
const SELECTS = {
  "select less": ["slt", "olt"],
  "select greater": ["uge", "ogt"],
  "select unequal": ["ne", "one"],
  "select other": ["sgt", "ogt"],
};

export const FOLDS = [...Object.keys(OPS), ...Object.keys(SELECTS)];

const isSum = ({ op, fold, flagged }) => op === "fold" && flagged && (fold === "add" || fold === "sub");

/** A small whole number, made from an operand. */
export function rounded(out, { value, isInput }, type) {
  if (!type.startsWith("f")) return out.folded("andi", [value, out.constant(255, type)], type);
  const size = () => out.folded("addf", [out.value(`math.absf ${value} : ${type}`), out.constant(1, type)], type);
  const scaled = out.folded(
    "mulf",
    [isInput ? value : out.folded("divf", [value, size()], type), out.constant(16, type)],
    type,
  );
  return out.value(`arith.sitofp ${out.value(`arith.fptosi ${scaled} : ${type} to i32`)} : i32 to ${type}`);
}

/** Whether a place only ever holds small whole numbers, so that sums in it neither round nor overflow. */
function staysWhole({ arrays, body, element }, place) {
  const nameOf = ({ array, value }) => value ?? rootOf(arrays, array);
  const isHere = (other) => other !== undefined && nameOf(other) === nameOf(place);
  const startsWhole =
    place.value || !element.startsWith("f") || ["scratch", "local"].includes(arrays[nameOf(place)].storage);
  const keepsWhole = (node) => {
    if (node.kind === "effect") return !placesOf(node).some(isHere);
    return !isHere(node.target) || node.op === "round" || (isSum(node) && isHere(node.reads[0]));
  };
  return startsWhole && allNodes(body).every(keepsWhole);
}

/** A `flagged` fold has `nsw` or `reassoc` only where the flag cannot change the result, whatever the order. */
export function computeFold({ out, program }, node, [first, ...terms]) {
  const { fold, flagged, target } = node;
  const type = program.element;
  const column = type.startsWith("f") ? 1 : 0;
  const scaled = (value, factor) => out.folded("mulf", [value, out.constant(factor, type)], type);
  const termOf = (term) => {
    if (isSum(node)) return rounded(out, term, type);
    if (column === 0) return fold === "mul" ? out.folded("ori", [term.value, out.constant(1, type)], type) : term.value;
    if (fold === "mul")
      return out.folded("addf", [scaled(rounded(out, term, type), 0.0001), out.constant(1, type)], type);
    return term.isInput || !/^(add|sub)f/.test(OPS[fold]?.[1] ?? "") ? term.value : scaled(term.value, -0.013);
  };
  const isExact = isSum(node) ? staysWhole(program, target) : flagged && column === 1 && /^(min|max)$/.test(fold);
  const flag = isExact ? [" overflow<nsw>", " fastmath<reassoc>"][column] : "";
  const step = (total, term) => {
    const [left, right] =
      fold === "sub from" || (fold !== "sub" && node.salt % 3 === 0) ? [term, total] : [total, term];
    if (fold in OPS) return out.value(`arith.${OPS[fold][column]} ${left}, ${right}${flag} : ${type}`);
    const holds = out.value(`arith.cmp${"if"[column]} ${SELECTS[fold][column]}, ${left}, ${right} : ${type}`);
    const other = fold === "select other" ? out.folded(OPS.sub[column], [out.constant(5, type), term], type) : term;
    return out.value(`arith.select ${holds}, ${total}, ${other} : ${type}`);
  };
  return terms.map(termOf).reduce(step, first.value);
}
