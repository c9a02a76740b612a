/**
 * Random schedule scripts. An edit is chosen to fit the shape of a program: which loops stand in or beside which, and
 * which ops they hold, with which operands. Dependences are never looked at.
 */
import { lineOf } from "#dist/source.js";

const MOST_LINES = 5;

const opsIn = ({ regions }) => regions.flatMap(({ blocks }) => blocks.flatMap(({ ops }) => ops));
const allIn = (op) => opsIn(op).flatMap((inner) => [inner, ...allIn(inner)]);
const isLoop = ({ name }) => name === "affine.for" || name === "affine.parallel";
const unique = (items) => [...new Set(items)];

/** The loops in an op. Those that stand in one block are each other's `siblings`. */
function loopsIn(op, source, parent) {
  const siblings = [];
  return opsIn(op).flatMap((inner) => {
    if (!isLoop(inner)) return loopsIn(inner, source, inner.name === "affine.if" ? parent : undefined);
    const { name } = inner.regions[0].blocks[0].args[0];
    const line = lineOf({ source, offset: inner.span.start });
    const loop = { name, line, op: inner, ops: allIn(inner), parent, siblings, copies: 1 };
    loop.isPlain = inner.results.length === 0 && (inner.attributes.get("step")?.value ?? 1n) === 1n;
    siblings.push(loop);
    return [loop, ...loopsIn(inner, source, loop)];
  });
}

const chainTo = (loop) => (loop ? [...chainTo(loop.parent), loop] : []);
const buffersOf = (ops, name) =>
  unique(
    ops.filter((op) => op.name === name).map(({ operands }) => operands.find(({ type }) => type.kind === "memref")),
  );

/** A function, as far as the lines so far tell what has become of it. */
class Draft {
  constructor(random, func, source) {
    this.random = random;
    this.ops = allIn(func);
    this.loops = loopsIn(func, source);
    this.written = this.loops;
  }

  name({ name, line, copies }) {
    const isShared = this.written.filter((other) => other.name === name).length > 1;
    const copy = copies > 1 || this.random.chance(0.03) ? `#${this.random.integer(1, copies)}` : "";
    const sigil = /^\d/.test(name) || this.random.chance(0.03) ? "%" : "";
    return `${sigil}${name}${isShared || this.random.chance(0.1) ? `@${line}` : ""}${copy}`;
  }

  names = (loops) => loops.map((loop) => this.name(loop)).join(", ");
  sized = (loops) => loops.map((loop) => `${this.name(loop)} ${this.random.integer(1, 5)}`).join(", ");
  inside = (loop) => this.loops.filter(({ parent }) => parent === loop);
  under = (loop) => this.loops.filter((other) => chainTo(other).includes(loop));
  perhaps = (probability, draw) => (this.random.chance(probability) ? draw() : "");
  shifts = (count) =>
    this.perhaps(
      0.35,
      () => ` shift ${this.random.several(count, count, () => this.random.integer(-1, 3)).join(", ")}`,
    );

  /** Statements, roughly: the runs of ops between loops that store something. */
  statements(loop) {
    const runs = opsIn(loop.op).map((op) => (isLoop(op) ? "|" : /store|if/.test(op.name) ? "s" : ""));
    const own = runs.join("").match(/s+/g)?.length ?? 0;
    return this.inside(loop).reduce((sum, inner) => sum + this.statements(inner), own);
  }

  /** Mostly one that has no step, no `iter_args` and no register tile yet, as most edits refuse the others. */
  loop(fits = () => true) {
    const fitting = this.loops.filter(fits);
    const plain = fitting.filter((loop) => chainTo(loop).every(({ isPlain }) => isPlain));
    return this.random.pick(plain.length > 0 && this.random.chance(0.9) ? plain : fitting);
  }

  /** Between `least` and `most` loops that stand one inside another, outermost first. */
  chain(least, most = 3) {
    const all = chainTo(this.loop((loop) => chainTo(loop).length >= least && this.inside(loop).length === 0));
    const kept = this.random.shuffled(all).slice(0, this.random.integer(least, most));
    return all.filter((loop) => kept.includes(loop));
  }

  copied(loop, copies) {
    for (const each of this.under(loop)) each.copies *= copies;
  }

  /** The loop is no more, and what it held stands in `host`. */
  absorb(host, loop) {
    const inner = [...this.inside(host), ...this.inside(loop)].filter((each) => each !== loop);
    for (const each of inner) Object.assign(each, { parent: host, siblings: inner });
    this.loops = this.loops.filter((each) => each !== loop);
  }

  /** Two or three neighbours. */
  neighbours(fits = () => true) {
    const beside = ({ siblings }) => siblings.filter((each) => this.loops.includes(each));
    const first = this.loop((loop) => beside(loop).at(-1) !== loop && fits(loop));
    return first ? beside(first).slice(beside(first).indexOf(first)).slice(0, this.random.integer(2, 3)) : [];
  }
}

const outside = (draft, [first]) =>
  draft.perhaps(first.parent ? 0.25 : 0, () => ` outside ${draft.name(draft.random.pick(chainTo(first.parent)))}`);

/** An edit of storage, for a nest of which `fits` holds. */
const inNest = (words, fits) => (draft) => {
  const loop = draft.loop((each) => !each.parent && fits(each, draft));
  return loop && [`${words} in ${draft.name(loop)}`];
};

function fuse(draft, members = draft.neighbours()) {
  if (members.length < 2) return undefined;
  const strip = draft.perhaps(0.3, () => ` strip ${draft.random.integer(2, 4)}`);
  const line = `fuse ${draft.names(members)}${draft.shifts(members.length - 1)}${strip}`;
  if (!strip) for (const member of members.slice(1)) draft.absorb(members[0], member);
  return [line];
}

/** Each gives some lines, or nothing where the program has no place for them. */
const RECIPES = {
  order(draft) {
    const chain = draft.chain(2, 4);
    if (chain.length === 0) return undefined;
    const shuffled = draft.random.shuffled(chain);
    return [`order ${draft.names(shuffled.every((loop, at) => loop === chain[at]) ? chain.toReversed() : shuffled)}`];
  },
  distribute(draft) {
    const loop = draft.loop((each) => draft.statements(each) > 1);
    if (!loop) return undefined;
    const after = draft.perhaps(0.5, () => ` after ${draft.random.integer(1, draft.statements(loop) - 1)}`);
    const line = `distribute ${draft.name(loop)}${after}`;
    loop.copies *= 2;
    return [line];
  },
  tile(draft) {
    const { random } = draft;
    const chain = draft.chain(1);
    const more = [
      () => `version ${draft.sized(chain.slice(0, 2))}`,
      () => `parallel tiles of ${draft.name(random.pick(chain))}`,
      () => `tile ${draft.sized(chain.slice(-2))}`,
    ];
    const tiled = random.chance(0.2) ? random.shuffled(chain) : chain;
    return [`tile ${draft.sized(tiled)}${outside(draft, chain)}`, ...more.map((draw) => draft.perhaps(0.2, draw))];
  },
  wavefront(draft) {
    const chain = draft.chain(2, 2);
    return chain.length > 0 && [`wavefront ${draft.sized(chain)}${outside(draft, chain)}`];
  },
  jam(draft) {
    const loop = draft.loop();
    const threads = draft.perhaps(0.15, () => `parallel groups of ${draft.name(loop)}`);
    return [`jam ${draft.name(loop)} ${draft.random.integer(2, 4)}${outside(draft, [loop])}`, threads];
  },
  vectorize(draft) {
    const loop = draft.loop((each) => draft.inside(each).length === 0 || draft.random.chance(0.4)) ?? draft.loop();
    const threads = draft.perhaps(0.15, () => `parallel vectors of ${draft.name(loop)}`);
    return [`vectorize ${draft.name(loop)} ${draft.random.pick([2, 2, 3, 4, 8])}${outside(draft, [loop])}`, threads];
  },
  registerTile(draft) {
    const { random } = draft;
    const chain = draft.chain(2);
    if (chain.length === 0) return undefined;
    const [rows, lanes] = random.shuffled(chain);
    const marks = [`jam ${draft.name(rows)} 2`, `vectorize ${draft.name(lanes)} ${random.pick([2, 4])}`];
    const tiles = `tile ${chain.map((loop) => `${draft.name(loop)} ${random.pick([3, 4, 4, 8])}`).join(", ")}`;
    const outer = draft.perhaps(0.4, () => ` outside ${draft.name(chain[0])}`);
    return [draft.perhaps(0.4, () => tiles), ...random.shuffled(marks).map((mark) => mark + outer)];
  },
  pack(draft) {
    const { random } = draft;
    const chain = draft.chain(3);
    const isIn = (load) => (loop) => load.operands.includes(loop.op.regions[0].blocks[0].args[0]);
    const loads = chain.at(-1)?.ops.filter((op) => op.name === "affine.load" && chain.filter(isIn(op)).length === 2);
    if (!loads?.length) return undefined;
    const load = random.pick(loads);
    const store = chain.at(-1).ops.find(({ name }) => name === "affine.store") ?? load;
    // The loop that the store lacks runs inside the tile, and the one of its last subscript is the vector.
    const stream = chain.find((loop) => !isIn(store)(loop)) ?? chain[2];
    const sides = chain.filter((loop) => loop !== stream);
    const [rows, lanes] = isIn({ operands: store.operands.slice(-1) })(sides[0]) ? sides.toReversed() : sides;
    const outer = ` outside ${draft.name(chain[0])}`;
    const marks = [`jam ${draft.name(rows)} 2`, `vectorize ${draft.name(lanes)} ${random.pick([2, 4])}`];
    const last = [
      `parallel tiles of ${draft.name(random.pick(sides))}`,
      `parallel groups of ${draft.name(rows)}`,
      `version ${draft.sized([stream])}`,
    ];
    return [
      `tile ${random
        .shuffled(chain)
        .map((loop) => `${draft.name(loop)} ${random.pick([3, 4, 4, 8])}`)
        .join(", ")}`,
      ...random.shuffled(marks).map((mark) => mark + outer),
      `pack ${load.operands[0].name} along ${draft.name(sides.find(isIn(load)))}`,
      draft.perhaps(0.6, () => random.pick(last)),
    ];
  },
  parallel: (draft) => [`parallel ${draft.name(draft.loop())}`],
  fuse: (draft) => fuse(draft),
  fuseIntoTiles(draft) {
    const members = draft.neighbours();
    if (members.length < 2) return undefined;
    const downFrom = (loop) => (loop ? [loop, ...downFrom(draft.inside(loop)[0])] : []);
    const chains = members.map(downFrom);
    const host = chains.reduce((a, b) =>
      b.length > a.length || (b.length === a.length && draft.random.chance(0.5)) ? b : a,
    );
    const seconds = chains.map((chain) =>
      chain === host && chain.length > 2 ? draft.random.pick(chain.slice(1)) : chain[1],
    );
    const pairs = draft.perhaps(seconds.every(Boolean) ? 0.5 : 0, () => ` and ${draft.names(seconds)}`);
    const tiled = host.slice(0, draft.random.integer(1, 3));
    return [
      `tile ${draft.sized(tiled)}`,
      `fuse ${draft.names(members)}${pairs}${draft.perhaps(0.5, () => " in tiles")}`,
    ];
  },
  timeTile(draft) {
    const { random, perhaps } = draft;
    const loop = draft.loop(
      (each) => draft.inside(each).length > 0 && !opsIn(each.op).some(({ name }) => /load|store/.test(name)),
    );
    if (!loop) return undefined;
    const [sweeps, window] = [draft.inside(loop).length, random.integer(1, 4)];
    const clauses = [
      perhaps(0.3, () => ` skew ${random.integer(0, 4)}`),
      sweeps > 1 ? draft.shifts(sweeps - 1) : "",
      perhaps(sweeps > 1 ? 0.1 : 0, () => ` pin ${random.integer(1, sweeps)}`),
      perhaps(
        0.3,
        () => ` threads ${random.integer(2, 3)}${perhaps(0.7, () => ` lead ${window * random.integer(1, 4)}`)}`,
      ),
    ];
    return [`time-tile ${draft.name(loop)} ${random.integer(1, 4)} window ${window}${clauses.join("")}`];
  },
  reverse: (draft) => [`reverse ${draft.name(draft.loop())}`],
  skew(draft) {
    const [outer, inner] = draft.chain(2, 2);
    const factor = draft.perhaps(0.5, () => `${draft.random.pick([-2, -1, 2, 3])} * `);
    return inner && [`skew ${draft.name(inner)} by ${factor}${draft.name(outer)}`];
  },
  shift: (draft) => [`shift ${draft.name(draft.loop())} ${draft.random.pick([-3, -1, 1, 2, 5])}`],
  coalesce(draft) {
    const inner = draft.loop(({ parent, op }) => parent && op.operands.length === 0);
    if (!inner) return undefined;
    const line = `coalesce ${draft.names([inner.parent, inner])}`;
    draft.absorb(inner.parent, inner);
    return [line];
  },
  peel(draft) {
    const { random } = draft;
    const loop = draft.loop();
    const names = [...chainTo(loop.parent), ...loop.op.operands].map(({ name }) => `%${name}`);
    const term = draft.perhaps(
      names.length > 0 ? 0.5 : 0,
      () => `${random.pick(["", "", "2 * "])}${random.pick(names)} - `,
    );
    const line = `peel ${draft.name(loop)}${draft.perhaps(0.93, () => ` at ${term}${random.integer(0, 3)}`)}`;
    draft.copied(loop, 3);
    return [line];
  },
  merge(draft) {
    const loop = draft.loop((each) => draft.inside(each).length > 0 && draft.statements(each) > 1);
    return loop && [`merge ${draft.name(loop)}`];
  },
  sort(draft) {
    const loop = draft.loop((each) => draft.statements(each) > 1);
    if (!loop) return undefined;
    const counts = Array.from({ length: draft.statements(loop) }, (_, at) => at + 1);
    const order = draft.random.shuffled(counts);
    return [`sort ${draft.name(loop)} ${(order.join() === counts.join() ? counts.toReversed() : order).join(", ")}`];
  },
  select: inNest("select", ({ ops }) => ops.some(({ name, results }) => name === "scf.if" && results.length > 0)),
  spillIterArgs: inNest("spill iter_args", ({ ops }) => ops.some((op) => isLoop(op) && op.results.length > 0)),
  spillValues: inNest("spill values", passesValues),
  recompute: inNest("recompute", passesValues),
  split: inNest("split", (loop, draft) =>
    draft.under(loop).some(({ op }) => opsIn(op).filter(({ name }) => name === "affine.store").length > 1),
  ),
  expand(draft) {
    const cellsOf = ({ op }) =>
      buffersOf(opsIn(op), "affine.store").filter(
        (cell) =>
          cell.type.shape.length === 0 &&
          opsIn(op).find(({ operands }) => operands.includes(cell)).name === "affine.store",
      );
    const loop = draft.loop((each) => cellsOf(each).length > 0);
    if (!loop) return undefined;
    return [
      `expand %${draft.random.pick(cellsOf(loop)).name} in ${draft.name(loop)}${draft.perhaps(0.3, () => " rank 2")}`,
    ];
  },
  contract(draft) {
    const buffers = draft.ops.filter(({ name }) => /^memref\.alloca?$/.test(name)).map(({ results }) => results[0]);
    const copied = draft.ops.filter(({ name }) => name === "memref.copy").flatMap(({ operands }) => operands);
    const buffer = draft.random.pick(buffers.filter((each) => each.type.shape.length > 0 && !copied.includes(each)));
    if (!buffer) return undefined;
    const users = draft.loops.filter(
      ({ parent, ops }) => !parent && ops.some(({ operands }) => operands.includes(buffer)),
    );
    const lines = fuse(draft, users) ?? [];
    if (lines.length > 0 && draft.random.chance(0.4)) lines.push(...(fuse(draft, draft.inside(users[0])) ?? []));
    return [...lines, draft.perhaps(0.15, () => RECIPES.parallel(draft)[0]), `contract %${buffer.name}`];
  },
};

/** Whether a loop of the nest uses a scalar that is computed in a loop further out. */
function passesValues(loop, draft) {
  return draft.under(loop).some(({ parent, ops }) => {
    const outer = parent ? opsIn(parent.op).flatMap(({ results }) => results) : [];
    return ops.some(({ operands }) =>
      operands.some((value) => outer.includes(value) && /float|integer/.test(value.type.kind)),
    );
  });
}

/** Those that few programs have a place for are tried more often. */
const MENU = [
  ...Object.keys(RECIPES),
  ...[
    "order",
    "tile",
    "tile",
    "fuse",
    "fuse",
    "fuseIntoTiles",
    "registerTile",
    "contract",
    "contract",
    "contract",
    "expand",
  ],
];

/** Gives a function from a `Random` to the lines of a script, of which the first names a function. */
export function scriptsFor({ module, source }) {
  const isRich = (func) => allIn(func).filter(({ name }) => /\.(for|parallel|while)$/.test(name)).length;
  const func = opsIn(module).reduce((best, each) => (isRich(each) > isRich(best) ? each : best));
  const header = `function ${func.attributes.get("sym_name").value}`;
  const lowered = allIn(func).filter(({ name }) => name === "scf.for");
  return (random) => {
    const draft = new Draft(random, func, source);
    const lines = [];
    if (lowered.length > 0 && (draft.loops.length === 0 || random.chance(0.3))) {
      const name = random.pick(lowered).regions[0].blocks[0].args[0].name;
      return [
        header,
        "raise",
        `${random.pick(["reverse $", "tile $ 3", "parallel $", "jam $ 2", "shift $ 1"]).replace("$", `%${name}`)}`,
      ];
    }
    if (draft.loops.length === 0) return [header, "raise"];
    for (let count = random.pick([1, 1, 1, 1, 1, 2, 2, 2, 3, 4]); count > 0;) {
      const more = RECIPES[random.pick(MENU)](draft);
      if (!more) continue;
      // A nest has one register tile, and that comes last.
      if (more.some((line) => /^(jam|vectorize) /.test(line)) && random.chance(0.7)) count = 0;
      lines.push(...[lines.length > 0 && random.chance(0.1) ? "then" : "", ...more].filter(Boolean));
      count--;
    }
    return [header, ...lines.slice(0, MOST_LINES)];
  };
}
