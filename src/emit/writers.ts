/** The writer of each op that C can have. */
import { CONTROL } from "./control.js";
import { ELEMENTWISE } from "./elementwise.js";
import { INDICES } from "./indices.js";
import { LOOPS } from "./loops.js";
import { MEMORY } from "./memory.js";
import { VECTORS } from "./vectors.js";
import { VIEWS } from "./views.js";

export const WRITERS = new Map(
  [ELEMENTWISE, INDICES, MEMORY, VIEWS, VECTORS, LOOPS, CONTROL].flatMap((writers) => Object.entries(writers)),
);
