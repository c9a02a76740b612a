/**
 * The bounds of arrays. A declaration or an `allocate` says only what they are likely to be, since its variables may
 * have changed since; so the test asks the array itself.
 */
import { constantOf, difference, fixed, idsIn, ONE, shifted, sum, term, ZERO, type Form } from "../../kernel/forms.js";
import { orUnfit, unfit, Unfit } from "../../kernel/unfit.js";
import { holds, nameOf, pathsIn, within, type Expression, type Statement } from "../syntax.js";
import { integerConstant } from "../types.js";
import { requireContiguity } from "./contiguity.js";
import type { Allocation, Reader } from "./reader.js";
import { givenInteger } from "./scalars.js";
import type { Bounds, Variable } from "./values.js";
import { written } from "./variables.js";

type Likely = Pick<Allocation, "dimensions"> & Partial<Allocation>;

const isDeferred = ({ entity: { attributes } }: Variable): boolean =>
  ["allocatable", "pointer", "associate"].some((each) => attributes.has(each));

function likelyOf({ setting: { allocations, site }, span }: Reader, variable: Variable): Likely | undefined {
  const { entity, root, base, rank } = variable;
  if (!isDeferred(variable)) return { dimensions: entity.dimensions ?? [] };
  const { unit } = root.scope.owner;
  const isShared = entity !== root || !unit || unit.kind.endsWith("module");
  const found = (allocations.get(base.name.toLowerCase()) ?? []).filter(
    ({ dimensions, statement }) =>
      dimensions.length === rank && (isShared || root.attributes.has("dummy") || holds(unit, statement.start)),
  );
  const own = found.filter(({ statement: { start } }) => (site.owner.unit?.start ?? 0) < start && start < span.start);
  if (own.length === 1 && entity === root) return own[0];
  const startsAtOne = found.length > 0 && found.every(({ dimensions }) => dimensions.every((each) => !("low" in each)));
  return startsAtOne ||
    (entity.attributes.has("associate") && entity.init?.kind === "path" && entity.init.parts.at(-1)?.args)
    ? { dimensions: [] }
    : undefined;
}

/** Nothing, if it is not known ahead, or has likely changed. `isSure` if it cannot have. */
function boundOf(
  reader: Reader,
  { entity, root }: Variable,
  bound: Expression,
  after?: Statement,
): { form: Form; isSure: boolean } | undefined {
  const { site, isFinal, hasThreads } = reader.setting;
  const scope = after ? site : entity.scope;
  const known = integerConstant(bound, scope);
  if (known !== undefined) return { form: fixed(known), isSure: !after && (isFinal || pathsIn(bound).length === 0) };
  // A directive may list the variables that its threads use.
  if (hasThreads || entity !== root) return undefined;
  const names = pathsIn(bound).map(({ parts }) => parts[0].name.toLowerCase());
  const changes = (statement: Statement): boolean =>
    statement.start > (after?.start ?? 0) &&
    names.includes(
      nameOf(
        statement.kind === "assign" ? statement.target : statement.kind === "do" ? statement.variable : undefined,
      ) ?? "",
    );
  if (within(site.owner.unit?.body ?? []).some(changes)) return undefined;
  const value = orUnfit(() =>
    reader.dryly(() => reader.using({ scope, values: new Map() }, () => reader.elementsOf(bound).at([]))),
  );
  if (value instanceof Unfit || !value.form || value.needs.length > 0) return undefined;
  const isSure =
    !after &&
    pathsIn(bound).every((path) => {
      const attributes = scope.lookup(path.text)?.attributes;
      return attributes?.size === 2 && attributes.has("dummy") && attributes.has("in");
    });
  return { form: value.form, isSure };
}

export function boundsOf(reader: Reader, variable: Variable): Bounds {
  const { key, text, base, rank, entity } = variable;
  const known = reader.bounds.get(key);
  if (known) return known;
  // A bound may not ask for itself.
  reader.bounds.set(key, { lower: [], extents: [] });
  const likely = likelyOf(reader, variable);
  if (base.kind === "scratch" && entity.attributes.has("allocatable")) reader.conditions.add(`allocated(${text})`);
  requireContiguity(reader, variable);

  function inquired(inquiry: string, dim: number, guess: ReturnType<typeof boundOf>): Form {
    const [call, name] = [`${inquiry}(${text}, ${dim + 1})`, `${base.name}_${inquiry}${dim + 1}`];
    const wide = (): string => `${inquiry}(${text}, ${dim + 1}, 8)`;
    const asked = (): Form =>
      givenInteger(reader, name, { ...written(call), spell: wide }, inquiry === "size" ? 0n : undefined, false);
    const [id] = guess || inquiry !== "size" ? [] : idsIn(asked());
    const form = guess?.form ?? (reader.findings.extents.has(id) ? resolved(reader, term(id)) : undefined);
    if (!form) return asked();
    const description = `${call} is ${reader.builder.atoms.describe(form)}`;
    if (!guess?.isSure)
      reader.needs.push({
        kind: "fact",
        test: { key: description, description, forms: [form], spell: (spell) => `${wide()} == ${spell(form)}` },
      });
    return form;
  }

  const [lower, extents]: [Form[], (Form | undefined)[]] = [[], []];
  for (let dim = 0; dim < rank; dim++) {
    const { low, high, shape } = likely?.dimensions.at(dim) ?? {};
    const first = low
      ? boundOf(reader, variable, low, likely?.statement)
      : likely && { form: ONE, isSure: !isDeferred(variable) };
    const last = high && boundOf(reader, variable, high, likely?.statement);
    const extent = first && last && shifted(difference(last.form, first.form), 1n);
    lower.push(inquired("lbound", dim, first));
    const isEmpty = (constantOf(extent ?? ONE) ?? 1n) < 0n;
    extents.push(
      shape === "size"
        ? undefined
        : inquired(
            "size",
            dim,
            extent && { form: isEmpty ? ZERO : extent, isSure: Boolean(first?.isSure && last?.isSure) },
          ),
    );
  }
  reader.bounds.set(key, { lower, extents });
  return { lower, extents };
}

function resolved(reader: Reader, form: Form): Form {
  const { extents } = reader.findings;
  const id = idsIn(form).find((each) => form.has(each) && extents.has(each));
  const factor = form.get(id ?? "") ?? 0n;
  return id === undefined ? form : resolved(reader, sum(sum(form, term(id), -factor), extents.get(id) as Form, factor));
}

/** Takes two shapes to be the same, as the language demands. The next reading gives both arrays one extent, so that their loops are alike. */
export function conform(reader: Reader, a: readonly Form[], b: readonly Form[]): readonly Form[] {
  if (a.length === 0 || b.length === 0) return a.length > 0 ? a : b;
  if (a.length !== b.length) unfit("it combines arrays of different ranks");
  const { builder, findings } = reader;
  a.forEach((extent, dim) => {
    const [gap, claim] = [
      difference(extent, b[dim]),
      `${builder.atoms.describe(extent)} is ${builder.atoms.describe(b[dim])}`,
    ];
    reader.needs.push(...builder.holds(gap, claim), ...builder.holds(difference(ZERO, gap), claim));
    const open = resolved(reader, gap);
    const isExtent = (id: string): boolean => {
      const [{ meaning }, factor] = [builder.atoms.get(id), open.get(id) ?? 0n];
      const isAlone = !builder.atoms.within([sum(open, term(id), -factor)]).has(builder.atoms.get(id));
      return factor * factor === 1n && isAlone && meaning.kind === "given" && meaning.given.key.startsWith("size(");
    };
    const id = builder.atoms.varies(open) ? undefined : idsIn(open).sort().findLast(isExtent);
    if (id === undefined) return;
    findings.extents.set(id, sum(term(id), open, -(open.get(id) as bigint)));
    reader.isStale = true;
  });
  return a;
}
