/** Finds races, which running a parallel loop backward need not show: each iteration may write a cell before it reads it. */
import { run } from "../interpreter.js";

/** Whether the first loop in which two accesses differ is a parallel one. */
function areConcurrent(first, second) {
  const at = first.findIndex(({ op, value }, depth) => second[depth]?.op !== op || second[depth].value !== value);
  return at >= 0 && first[at].op === second[at]?.op && first[at].op.name === "affine.parallel";
}

/** Names an element that two iterations of a parallel loop touch, one of them by a write, if there is any. */
export function raceIn(unit, call) {
  const buffers = new Map();
  let race;
  const onAccess = ({ buffer, address, write, loops }) => {
    const cells = buffers.get(buffer) ?? buffers.set(buffer, []).get(buffer);
    const { writer, readers } = (cells[address] ??= { writer: [], readers: [] });
    if ([writer, ...(write ? readers : [])].some((other) => areConcurrent(other, loops)))
      race ??= `threads race for cell ${address} of %${buffer.name}`;
    if (write) cells[address] = { writer: loops, readers: [] };
    else readers.push(loops);
  };
  run(unit, call, { onAccess });
  return race;
}
