/** Finds the regions of a procedure: loop nests and array statements, together where one passes data to another. */
import type { Database } from "../../datalog/database.js";
import type { Span } from "../../ir/ir.js";
import { kernelOf, type Kernel } from "../kernel/kernel.js";
import { allNodes } from "../kernel/nodes.js";
import { orUnfit, unfit, Unfit } from "../kernel/unfit.js";
import type { Setting } from "./lower/reader.js";
import { readRegion, type Surface } from "./lower/region.js";
import type { Variable } from "./lower/values.js";
import { isWholeArray } from "./lower/variables.js";
import type { Scope } from "./scope.js";
import { bodiesOf, holds, isLoop, pathsIn, within, type Statement } from "./syntax.js";

export interface Found extends Span {
  readonly site: Scope;
  readonly kernel: Kernel<Variable>;
  readonly surface: Surface;
  /** It may call only what is pure. */
  readonly isPure: boolean;
}

export interface Search {
  readonly setting: Omit<Setting, "site">;
  readonly rules: () => Database;
  /** Gives a name that no other region has. */
  readonly nextName: () => string;
  readonly leave: (statement: Statement, why: Unfit) => void;
  readonly add: (region: Found) => void;
}

/** More statements than this are not tried together. */
const LONGEST_RUN = 24;

interface Piece {
  /** Its place in its list. */
  readonly at: number;
  readonly read: ReturnType<typeof readRegion>;
  /** For the key of each array, whether it is written. */
  readonly arrays: ReadonlyMap<string, boolean>;
}

export function isArrayStatement(statement: Statement, scope: Scope): boolean {
  if (statement.kind !== "assign") return statement.kind === "where" || statement.kind === "forall";
  const paths = [statement.target, statement.value].flatMap(pathsIn);
  const inquired = paths.flatMap(({ parts: [{ name, args }] }) =>
    /^(size|[lu]bound)$/i.test(name) ? (args?.at(0)?.value ?? []) : [],
  );
  const hasRange = paths.some(({ parts }) =>
    parts.some(
      ({ name, args }) =>
        args?.some(({ value }) => value.kind === "range") && scope.lookup(name)?.type?.base !== "other",
    ),
  );
  return hasRange || paths.some((path) => !inquired.includes(path) && isWholeArray(path, scope));
}

/** A single loop is left to the compiler, and so is an array statement that it needs no temporary for. */
export function isNest(statement: Statement, scope: Scope): boolean {
  if (!isLoop(statement)) return isArrayStatement(statement, scope);
  const hasSeveral = statement.kind === "concurrent" && statement.indices.length > 1;
  return hasSeveral || within(bodiesOf(statement)[0]).some((each) => isLoop(each) || isArrayStatement(each, scope));
}

/** How many levels of loops a directive keeps as they are. */
function reachOf({ text }: Statement): number {
  return /^\$\w+\s*end/.test(text)
    ? 0
    : Number(/(?:collapse|ordered)\s*\(\s*(\d+)/.exec(text)?.[1] ?? (/collapse|sizes/.test(text) ? Infinity : 1));
}

export function findRegions(owner: Scope, search: Search): void {
  const all = within(owner.unit?.body ?? []);
  const jumps = all.filter((each) => each.labels?.length || (each.kind === "other" && each.jumpsAnywhere));

  /** New lines go before and after the statements. */
  function checkPlace(statements: readonly Statement[]): void {
    const [first, last] = [statements[0], statements[statements.length - 1]];
    if (!first.opensLine || !last.closesLine)
      unfit("it shares a line with another statement", "give it lines of its own");
    const labels = within(statements).flatMap(({ label, endLabel }) => [label, endLabel].flatMap((each) => each ?? []));
    const outside = jumps.find(
      (each) =>
        !holds({ start: first.start, end: last.end }, each.start) &&
        each.labels?.some((label) => labels.includes(label)),
    );
    if (outside)
      unfit(
        isLoop(outside) ? "it ends at the same label as a loop around it" : "a jump leads to one of its labels",
        "give that label a continue statement of its own",
      );
  }

  function inList(items: readonly Statement[], site: Scope, held: number, isPure: boolean): void {
    const read = (statements: readonly Statement[]): Piece["read"] => {
      if (site.doubt) unfit(site.doubt.why, site.doubt.advice, site.doubt.offset);
      checkPlace(statements);
      return readRegion(statements, { ...search.setting, site });
    };
    const descend = (statement: Statement, levels: number): void => {
      if (statement.kind === "where" || statement.kind === "forall") return;
      for (const body of bodiesOf(statement))
        inList(body, site.scopeOf(statement), levels, isPure || statement.kind === "concurrent");
    };
    const refuse = (statement: Statement, why: Unfit, levels = 0): void => {
      if (isNest(statement, site)) search.leave(statement, why);
      descend(statement, levels);
    };

    function settle(group: readonly Piece[]): void {
      const statements = items.slice(group[0].at, group[group.length - 1].at + 1);
      const loneLoops = statements.every((each) => !isNest(each, site));
      if (loneLoops) return;
      const made = orUnfit(() => {
        const { parts, surface } = group.length > 1 ? read(statements) : group[0].read;
        const gains =
          group.length > 1 ||
          (isLoop(statements[0]) ? parts.depth > 1 : surface.costly.size > 0 || (parts.depth > 1 && isCrossed(parts)));
        for (const name of gains ? surface.unallocated : [])
          unfit(`it allocates ${name} by assigning to it`, `allocate ${name} before`);
        return gains && parts.depth > 0
          ? { kernel: withClaims(kernelOf(search.nextName(), parts, search.rules()), surface), surface, ...parts.span }
          : undefined;
      });
      if (!(made instanceof Unfit)) return made && search.add({ ...made, site, isPure });
      if (group.length === 1) return refuse(statements[0], made);
      const cut = group.findIndex((piece) => piece.read.surface.unallocated.size > 0);
      const parts = cut < 0 ? group.map((piece) => [piece]) : [group.slice(0, cut), [group[cut]], group.slice(cut + 1)];
      parts.flatMap(groupsOf).forEach(settle);
    }

    let run: Piece[] = [];
    const close = (): void => {
      groupsOf(run).forEach(settle);
      run = [];
    };
    let levels = held;
    items.forEach((item, at) => {
      const own = levels;
      levels = item.kind === "directive" ? Math.max(levels, reachOf(item)) : held;
      if (run.length > 0 && at - run[0].at >= LONGEST_RUN) close();
      if (!isLoop(item) && !isArrayStatement(item, site)) {
        if (run.length > 0 && (item.kind !== "assign" || orUnfit(() => read([item])) instanceof Unfit)) close();
        return descend(item, 0);
      }
      const alone = orUnfit(() => (own > 0 ? unfit("it stands under a directive") : read([item])));
      if (!(alone instanceof Unfit)) return void run.push({ at, read: alone, arrays: arraysOf(alone.parts) });
      close();
      refuse(item, alone, isLoop(item) ? own - 1 : 0);
    });
    close();
  }

  const isPure = (scope: Scope | undefined): boolean =>
    scope !== undefined &&
    (/^(?!.*impure).*(pure|elemental|simple)/.test(scope.unit?.prefixes?.join() ?? "") || isPure(scope.parent));
  inList(owner.unit?.body ?? [], owner, 0, isPure(owner));
}

/** So that `explain` lists the tests that only Fortran has. */
function withClaims(kernel: Kernel<Variable>, { conditions }: Surface): Kernel<Variable> {
  const { name, facts } = kernel;
  return {
    ...kernel,
    facts: { ...facts, open_claim: [...facts.open_claim, ...conditions.map((text) => [name, text])] },
  };
}

function arraysOf({ nodes }: Piece["read"]["parts"]): Map<string, boolean> {
  const arrays = new Map<string, boolean>();
  for (const node of allNodes(nodes))
    if ("access" in node && !node.access.base.isMade) {
      const { key } = node.access.base.address;
      arrays.set(key, node.kind === "store" || arrays.get(key) === true);
    }
  return arrays;
}

/** Its innermost loop leaves an array still or walks across its columns, as a reduction or a `transpose` does. */
function isCrossed({ nodes }: Piece["read"]["parts"]): boolean {
  const loops = allNodes(nodes).filter((node) => node.kind === "loop");
  return loops.some(
    ({ carried, counter, body }) =>
      carried.length > 0 ||
      body.some(
        (node) => "access" in node && node.access.subscripts?.slice(0, -1).some((form) => form.has(counter.id)),
      ),
  );
}

/** A run is cut wherever no array that is written is used on both sides. */
function groupsOf(run: readonly Piece[]): Piece[][] {
  const shares = (a: Piece, b: Piece): boolean =>
    [...a.arrays].some(([key, isWritten]) => b.arrays.has(key) && (isWritten || b.arrays.get(key)));
  const groups: Piece[][] = [];
  run.forEach((piece, at) => {
    const isJoined = run.slice(0, at).some((before) => run.slice(at).some((after) => shares(before, after)));
    if (isJoined) groups[groups.length - 1].push(piece);
    else groups.push([piece]);
  });
  return groups;
}
