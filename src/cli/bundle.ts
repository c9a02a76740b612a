/** What the bundle offers. Each part is set up only when it is asked for. */
export const parts = {
  main: () => import("./main.js"),
  replacement: () => import("./compile/replacement.js"),
  samples: () => import("./samples.js"),
};

export type Parts = typeof parts;
