/** Tells the user how to call a pass so that it can do more. */
import { EXACT, type Option } from "./options.js";

/** How a pass was called. */
export interface Invocation {
  /** The name under which the pass runs. */
  readonly pass: string;
  readonly given: readonly Option[];
  /** The switches that are on. */
  readonly enabled: readonly string[];
}

/** Of some options that each do what is wanted, the one to name: never one that is on, and an exact one if there is one. */
export function preferred(options: readonly string[], { enabled }: Invocation): string | undefined {
  const off = options.filter((option) => !enabled.includes(option));
  return off.find((option) => EXACT.includes(option)) ?? off.at(0);
}

/** The user's own flag, with these options turned on too. */
export function adviceFor(options: readonly string[], { pass, given }: Invocation): string {
  const kept = given.filter(({ name }) => !options.includes(name));
  const all = [...kept, ...[...new Set(options)].map((name): Option => ({ name }))];
  const warning = options.every((option) => EXACT.includes(option)) ? "" : ", which may change the results";
  return `run with -${pass}='${all.map(({ name, value = "1" }) => `${name}=${value}`).join(" ")}'${warning}`;
}
