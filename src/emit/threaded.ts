/**
 * The body of a threaded loop, as a function of its own. A compiler moves such a loop out of its function, and forgets
 * on the way which pointers are `restrict`. Parameters say so again.
 */
import type { Body } from "./body.js";
import { declaration } from "./text.js";

/** Writes a call in the body's place. The body assigns to no variable around it, so each is passed by value. */
export function writeThreaded(out: Body, write: () => void): void {
  out.threaded = true;
  const body = out.aside(write);
  out.threaded = false;
  const words = new Set(body.join("\n").match(/"[^"]*"|\w+/g));
  const used = out.file.names.inScope().flatMap((name) => {
    const type = out.types.get(name);
    return type && words.has(name) ? [{ type, name }] : [];
  });
  // A derived pointer that is passed beside its source would be a second way to the same memory.
  const areTraced = used.every(({ type, name }) => !type.endsWith("*") || out.origins.has(name));
  const parameters = used.map(({ type, name }) =>
    declaration(areTraced && out.origins.get(name) === "distinct" ? `${type}restrict` : type, name),
  );
  const callee = `lw_${out.file.owner}_body${out.outlined.length + 1}`;
  out.outlined.push({ head: `static void ${callee}(${parameters.join(", ") || "void"})`, body });
  out.line(`${callee}(${used.map(({ name }) => name).join(", ")});`);
}
