// Random programs over small integers, and what they mean by naive evaluation.
import fc from "fast-check";
import { keyOf, solutions, valueOf } from "../support/naive-datalog.js";

const INPUTS = [
  { name: "e", arity: 2 },
  { name: "f", arity: 2 },
  { name: "n", arity: 1 },
];
const DECLARATIONS = `.functor below(n: number) -> (m: number)\n.functor odd(n: number)\n`;

export const FUNCTORS = {
  below: (n) => [0, 1, 2, 0].filter((m) => m < n).map((m) => [m]),
  odd: (n) => n % 2 !== 0,
};

const declare = ({ name, arity }, qualifiers) =>
  `.decl ${name}(${Array.from({ length: arity }, (_, column) => `c${column}: number`).join(", ")}) ${qualifiers}\n`;

/** Writes bodies that are safe from left to right, which is how the naive evaluator reads them. */
class Writer {
  fresh = 0;

  constructor(random) {
    this.below = (count) => random.next().value % count;
  }

  pick = (options) => options[this.below(options.length)];
  several = (least, most, make) => Array.from({ length: least + this.below(most - least + 1) }, make);
  known = (bound) => (bound.length > 0 && this.below(5) > 0 ? this.pick(bound) : String(this.below(4)));
  bind = (bound) => bound[bound.push(`V${this.fresh++}`) - 1];
  target = (bound) => (this.below(4) > 0 ? this.bind(bound) : this.known(bound));

  /** Stays within 0..3, so that recursion ends. */
  expression(bound) {
    if (this.below(4) > 0) return this.known(bound);
    return `(${this.known(bound)} ${this.pick(["+", "-", "*", "/", "bxor"])} ${this.known(bound)}) % 4`;
  }

  atom({ name, arity }, term) {
    return `${name}(${Array.from({ length: arity }, term).join(", ")})`;
  }

  join(relations, bound) {
    const term = () =>
      this.pick([() => this.bind(bound), () => this.bind(bound), () => this.expression(bound), () => "_"])();
    return this.atom(this.pick(relations), term);
  }

  /** `scope` says which relations may be joined, negated and aggregated over. */
  literal(scope, bound, depth) {
    const inner = { ...scope, joined: scope.aggregated, negated: scope.aggregated };
    const forms = [
      () => this.join(scope.joined, bound),
      () => this.join(scope.joined, bound),
      () => `!${this.atom(this.pick(scope.negated), () => (this.below(4) > 0 ? this.expression(bound) : "_"))}`,
      () => `${this.expression(bound)} ${this.pick(["!=", "<", "<=", ">", ">=", "="])} ${this.expression(bound)}`,
      () =>
        this.pick([
          () => `${this.expression(bound)} = ${this.bind(bound)}`,
          () => [`range(${this.known(bound)}, 4)`, this.target(bound)].reverse().join(" = "),
          () => [`@below(${this.known(bound)})`, this.target(bound)].reverse().join(" = "),
          () => `${this.pick(["", "!"])}@odd(${this.expression(bound)})`,
        ])(),
      () => this.disjunction(scope, bound, depth + 1),
      () => this.aggregate(inner, bound, depth + 1),
    ];
    return this.pick(depth < 2 ? forms : forms.slice(0, -2))();
  }

  body(scope, bound, depth) {
    return [
      this.join(scope.joined, bound),
      ...this.several(0, 2 - depth, () => this.literal(scope, bound, depth)),
    ].join(", ");
  }

  disjunction(scope, bound, depth) {
    const common = `V${this.fresh++}`;
    const branches = this.several(2, 2, () => {
      const own = [...bound];
      return `${this.body(scope, own, depth)}, ${common} = ${this.known(own)}`;
    });
    bound.push(common);
    return `(${branches.join(" ; ")})`;
  }

  aggregate(scope, bound, depth) {
    const own = [...bound];
    const joined = this.body(scope, own, depth);
    // Branches that bind nothing can both hold for one binding, which must count once.
    const body = this.below(2) === 0 ? joined : `${joined}, (${this.known(own)} > 0 ; @odd(${this.known(own)}))`;
    const operator = this.pick(["count", "sum", "product", "min", "max"]);
    const text = `${operator} ${operator === "count" ? "" : this.expression(own)} : { ${body} }`;
    if (this.below(4) === 0) return `${this.known(bound)} = ${text}`;
    const total = `V${this.fresh++}`;
    return `${total} = ${text}, ${this.bind(bound)} = ${total} % 4`;
  }

  rule(relation, scope) {
    const bound = [];
    const body = this.body(scope, bound, 0);
    return `${relation.choice ? ".choice " : ""}${this.atom(relation, () => this.expression(bound))} :- ${body}.\n`;
  }

  rows(arity) {
    return this.several(0, 12, () => Array.from({ length: arity }, () => this.below(4)));
  }

  /** Strata of derived relations. Once a choice is made, only the relations before it may be aggregated over. */
  program(withChoices) {
    const lower = [...INPUTS];
    const certain = [...INPUTS];
    const strata = [];
    const texts = [DECLARATIONS + INPUTS.map((input) => declare(input, "input")).join(""), "", ""];
    for (let level = 0; level < 4; level++) {
      const uncertain = withChoices && level > 0;
      const recursive = !uncertain && this.below(2) === 0;
      const stratum = this.several(1, 2, (_, index) => {
        const choice = uncertain && (level === 1 || this.below(6) === 0);
        const arity = this.pick(choice ? [0, 1, 1] : [0, 1, 2, 2]);
        const keyed = !recursive && !choice && arity === 2 && this.below(2) === 0;
        return { name: `r${level}${index}`, arity, choice, keyed, input: !choice && this.below(8) === 0 };
      });
      const scope = {
        joined: [...lower, ...lower.slice(-2)],
        negated: [...lower, ...lower.slice(-2)],
        aggregated: [...certain],
      };
      for (const relation of stratum) {
        texts[0] += declare(relation, `${relation.input ? "input" : ""} ${relation.keyed ? "open key(c0)" : ""}`);
        texts[0] += this.rule(relation, scope);
        const further = recursive ? { ...scope, joined: [...stratum, ...stratum, INPUTS[0]] } : scope;
        this.several(1, 3, () => (texts[relation.keyed ? this.below(3) : 0] += this.rule(relation, further)));
      }
      strata.push(stratum);
      lower.push(...stratum);
      if (!uncertain) certain.push(...stratum);
    }
    const inputs = [...INPUTS, ...strata.flat().filter(({ input }) => input)];
    const layers = this.several(3, 3, () => ({
      facts: Object.fromEntries(
        inputs.filter(() => this.below(2) === 0).map(({ name, arity }) => [name, this.rows(arity)]),
      ),
    }));
    // A layer with nothing else shows whether functors alone set a child apart from its parent.
    if (this.below(2) === 0) layers[1] = { facts: {}, functors: FUNCTORS };
    else layers[this.below(2)].functors = FUNCTORS;
    return { base: texts[0], users: texts.slice(1), strata, layers };
  }
}

export const programs = (withChoices) =>
  fc.noShrink(fc.noBias(fc.infiniteStream(fc.nat()))).map((random) => new Writer(random).program(withChoices));

/** Every relation's rows, by applying all rules of each stratum until nothing changes. `choose` picks among offers. */
export function evaluateNaively(program, strata, layers, choose) {
  const distinct = (rows) => [...new Map(rows.map((row) => [keyOf(row), row])).values()];
  const supplied = (name) => distinct(layers.flatMap(({ facts }) => facts[name] ?? []));
  const tables = Object.fromEntries([...program.declarations.keys()].map((name) => [name, supplied(name)]));
  const functors = layers.find((layer) => layer.functors)?.functors;
  const world = {
    rows: (name) => tables[name],
    call(name, values) {
      const result = functors?.[name](...values) ?? false;
      return Array.isArray(result) ? result : result ? [[]] : [];
    },
    bodiesOf: (aggregate) => [aggregate.body],
  };
  const derive = (name, rank) =>
    program.rules
      .filter((rule) => rule.head.relation === name && rule.rank === rank)
      .flatMap(({ head, body }) =>
        solutions(body, new Map(), world).map((each) => head.terms.map((term) => valueOf(term, each))),
      )
      .filter((row) => !row.includes(undefined));
  const rowsOf = ({ name, choice }) => {
    let rows = distinct([...supplied(name), ...derive(name, 0)]);
    for (const later of [derive(name, 1), derive(name, 2)]) {
      rows = distinct([...rows.filter((row) => !later.some((other) => other[0] === row[0])), ...later]);
    }
    return choice ? rows.filter((row) => choose(name, row)) : rows;
  };
  for (const stratum of strata) {
    const size = () => stratum.reduce((total, { name }) => total + tables[name].length, 0);
    for (let before = -1; before !== size();) {
      before = size();
      for (const relation of stratum) tables[relation.name] = rowsOf(relation);
    }
  }
  return tables;
}
