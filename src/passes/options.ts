/** The options of the passes. Rules see them as the facts `enabled`, `forced` and `option_value`. */
import { didYouMean } from "../datalog/nearest.js";
import { UserError } from "../source.js";

/** As the user wrote it. */
export interface Option {
  readonly name: string;
  readonly value?: string;
}

export interface OptionDefinition {
  readonly meaning: string;
  /** A switch that also takes `force`: the step is then taken wherever it is legal, whatever it costs. */
  readonly forcible?: boolean;
  /** It changes only when iterations run, and neither statements nor storage. */
  readonly keepsStatements?: boolean;
  /** Present if the option takes a number, from 1 to this. */
  readonly most?: number;
}

export type OptionTable = Readonly<Record<string, OptionDefinition>>;

export const ABILITIES: OptionTable = {
  raise: { meaning: "run -affine-raise first", keepsStatements: true },
  "non-rectangular": {
    meaning: "take nests with triangular and min/max bounds; merge their loops",
    keepsStatements: true,
    forcible: true,
  },
  guards: { meaning: "take nests that hold affine.if or scf.if", keepsStatements: true },
  reductions: { meaning: "move reduction loops outward; regroup integer and fastmath sums", forcible: true },
  reassociate: { meaning: "regroup floating-point sums too, which may round differently" },
  delinearize: { meaning: "read A[i * n + j] as two subscripts where 0 <= j < n" },
  "expand-scalars": { meaning: "give each iteration its own copy of a temporary", forcible: true },
  "split-statements": { meaning: "end a statement after each store, and reorder statements", forcible: true },
  reverse: { meaning: "run a loop backward", keepsStatements: true, forcible: true },
  skew: { meaning: "add a multiple of one loop's variable to another's", keepsStatements: true, forcible: true },
};

/** Only `-affine-loop-optimize` has these. */
export const STAGES: OptionTable = {
  tile: { meaning: "tile for the caches, and pack operands", keepsStatements: true, forcible: true },
  jam: { meaning: "unroll an outer loop and jam its copies, with values kept in registers", forcible: true },
  vectorize: { meaning: "write vector ops, for inner or outer loops", forcible: true },
  fuse: { meaning: "fuse neighbouring loops, with shifts", keepsStatements: true, forcible: true },
  inline: { meaning: "compute a temporary's elements where they are read; remove copies, views and dead stores" },
  contract: { meaning: "fuse for temporaries, shrink them to what is live, and reuse their memory" },
  unroll: { meaning: "write out short windows and channels, so that a long loop is innermost" },
  relax: { meaning: "fuse products and sums, and approximate functions, where the ops' fastmath flags allow it" },
  "fast-math": { meaning: "do so for all ops, and turn on reassociate; results may differ" },
  "time-tile": {
    meaning: "run several steps of a time loop over a moving window of rows",
    keepsStatements: true,
    forcible: true,
  },
  "tile-size": { meaning: "force tiling, with this many iterations a side", keepsStatements: true, most: 2048 },
  "time-tile-size": {
    meaning: "force time tiling, with this many steps and rows; also the length of fused strips",
    keepsStatements: true,
    most: 2048,
  },
  "jam-factor": { meaning: "force unroll-and-jam, with this many copies", most: 32 },
  "vector-width": { meaning: "force vectorization, with this many lanes", most: 128 },
  threads: { meaning: "make loops affine.parallel, for this many threads", keepsStatements: true, most: 4096 },
};

/** The switches that keep every bit of a result. */
export const EXACT: readonly string[] = Object.entries({ ...ABILITIES, ...STAGES })
  .filter(([name, { most }]) => name !== "reassociate" && name !== "fast-math" && most === undefined)
  .map(([name]) => name);

export function keepsStatements(option: string): boolean {
  return { ...ABILITIES, ...STAGES }[option].keepsStatements === true;
}

export interface Settings {
  readonly given: readonly Option[];
  readonly enabled: readonly string[];
  readonly forced: readonly string[];
  readonly numbers: Readonly<Record<string, number>>;
}

export function settingsOf(
  pass: string,
  table: OptionTable,
  defaults: readonly string[],
  given: readonly Option[],
): Settings {
  const switches = new Map(defaults.map((name) => [name, "on"]));
  const numbers: Record<string, number> = {};
  for (const { name, value = "1" } of given) {
    if (!Object.hasOwn(table, name)) {
      throw new UserError(`${pass} has no option '${name}'${didYouMean(name, Object.keys(table))}`);
    }
    const { forcible, most } = table[name];
    const wrong = (wanted: string): UserError => new UserError(`the option '${name}' takes ${wanted}, not '${value}'`);
    if (most !== undefined) {
      if (!/^[1-9]\d*$/.test(value) || Number(value) > most) throw wrong(`a whole number from 1 to ${most}`);
      numbers[name] = Number(value);
    } else if (/^(1|true)$/i.test(value)) switches.set(name, "on");
    else if (/^(0|false)$/i.test(value)) switches.delete(name);
    else if (forcible && value === "force") switches.set(name, "forced");
    else throw wrong(forcible ? "1, 0 or force" : "1 or 0");
  }
  if (switches.has("fast-math") && !given.some(({ name }) => name === "reassociate")) switches.set("reassociate", "on");
  const enabled = [...switches.keys()];
  return { given, enabled, forced: enabled.filter((name) => switches.get(name) === "forced"), numbers };
}
