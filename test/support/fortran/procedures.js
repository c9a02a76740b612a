/** Puts a kernel's statements in a procedure, which gets its arrays in one of the ways that Fortran has. */
import { plus } from "./text.js";

const boundsOf = ({ sizes, lows }, lasts = sizes.map((size, dim) => plus(size, lows[dim] - 1))) =>
  lasts.map((last, dim) => (lows[dim] === 1 ? last : `${lows[dim]}:${last}`)).join(", ");
const colons = ({ sizes }) => sizes.map(() => ":").join();
const fromLows = ({ lows }) => lows.map((low) => `${low}:`).join();
const deferred = (arrays, attribute, suffix = "") =>
  arrays.map((each) => `${each.type}, ${attribute} :: ${each.name}${suffix}(${colons(each)})`);
const assumed = (arrays, attribute = "") =>
  arrays.map((each) => `${each.type}${attribute} :: ${each.name}(${fromLows(each)})`);
const names = (arrays) => arrays.map(({ name }) => name);

/** The caller allocates each array under its own name. */
const allocated = (arrays) => ({
  start: arrays.map((each) => `allocate (${each.text}(${boundsOf(each)}))`),
  memory: arrays.map(({ text }) => text),
});

/** The caller points at each array. By `p`, the arrays have gaps or strides, or, if they may, `b` overlaps `a`. */
function pointed(arrays, mayOverlap) {
  const [a, b] = arrays;
  const point = (each, first, { name } = each) =>
    `${each.name}(${fromLows(each)}) => ${name}_all(${[first, ...each.sizes.slice(1).map(() => ":")]})`;
  return {
    caller: [...deferred(arrays, "pointer"), ...deferred(arrays, "allocatable, target", "_all")],
    start: [
      ...arrays.flatMap((each) => {
        const [size, ...rest] = each.sizes;
        return [
          `allocate (${each.name}_all(${[`merge(2 * ${size}, ${size}, p == 2 .or. p == 3)`, ...rest]}))`,
          point(each, `1:${size}`),
          `if (p == 3) ${point(each, "::2")}`,
        ];
      }),
      ...(mayOverlap ? [`if (p == 1) ${point(b, ":", a)}`, `if (p == 2) ${point(b, "2:n+1", a)}`] : []),
    ],
    memory: arrays.map(({ name }) => `${name}_all`),
    args: names(arrays),
  };
}

/** Each gives the lines of the `module`, of the `kernel` and of its `caller`, and the arrays that are `memory`. */
const WAYS = {
  explicit: (arrays) => ({
    ...pointed(arrays, false),
    kernel: arrays.map((each) => `${each.type} :: ${each.name}(${boundsOf(each)})`),
  }),
  assumed: (arrays) => ({ ...pointed(arrays, false), kernel: assumed(arrays) }),
  target: (arrays) => ({ ...pointed(arrays, true), kernel: assumed(arrays, ", target") }),
  pointer: (arrays) => ({ ...pointed(arrays, true), kernel: deferred(arrays, "pointer") }),
  associate: (arrays) => ({
    ...pointed(arrays, false),
    kernel: assumed(arrays),
    open: [
      `associate (${arrays.map((each, at) => `${each.name} => ${each.name}${at % 2 ? `(${colons(each)})` : ""}`)})`,
    ],
    close: ["end associate"],
  }),
  "assumed size"(arrays) {
    const lasts = ({ sizes, lows }) => sizes.map((size, dim) => plus(size, lows[dim] + 2));
    return {
      kernel: arrays.map((each) => `${each.type} :: ${each.name}(${boundsOf(each, lasts(each).with(-1, "*"))})`),
      caller: deferred(arrays, "allocatable"),
      start: arrays.map((each) => `allocate (${each.name}(${boundsOf(each, lasts(each))}))`),
      memory: names(arrays),
      args: names(arrays),
    };
  },
  allocatable: (arrays) => ({
    ...allocated(arrays),
    kernel: deferred(arrays, "allocatable"),
    caller: deferred(arrays, "allocatable"),
    args: names(arrays),
  }),
  component: (arrays) => ({
    ...allocated(arrays),
    module: ["type state", ...deferred(arrays, "allocatable"), "end type"],
    kernel: ["type(state) :: f"],
    caller: ["type(state) :: f"],
    args: ["f"],
  }),
  module: (arrays) => ({
    ...allocated(arrays),
    module: deferred(arrays, "allocatable"),
    end: [`deallocate (${names(arrays)})`],
  }),
  host: (arrays) => ({ ...allocated(arrays), caller: deferred(arrays, "allocatable"), isInternal: true }),
  common(arrays, name) {
    const lines = [
      ...arrays.map(
        (each) =>
          `${each.type} :: ${each.name}(${boundsOf(
            each,
            each.lows.map((low) => low + 43),
          )})`,
      ),
      `common /${name}_data/ ${names(arrays)}`,
    ];
    return { kernel: lines, caller: lines, start: [], memory: names(arrays) };
  },
};

export const STYLES = ["explicit", ...Object.keys(WAYS)];

/** `generic` is also the name of one of its two functions. */
const functionsOf = (real) =>
  `elemental ${real} function blend(a, b)
${real}, intent(in) :: a, b
blend = a - b / 2
if (blend > 1) blend = 1
end function
elemental ${real} function weighed(a)
${real}, intent(in) :: a
weighed = a * third + shared / 4
end function
elemental ${real} function generic(a)
${real}, intent(in) :: a
generic = a / 3
end function
pure function of_rows(a) result(b)
${real}, intent(in) :: a(:)
${real} :: b(size(a))
b = a(size(a):1:-1)
end function`.split("\n");

/** A module with the kernel, and with a subroutine of the kernel's name that calls it and adds its results to the hash. */
export function moduleOf({ name, style, given, local, real, random, body }) {
  const way = {
    module: [],
    kernel: [],
    caller: [],
    args: [],
    open: [],
    close: [],
    end: [],
    ...WAYS[style](given, name),
  };
  const args = ["n", "m", "p", "x", "total", ...way.args].join(", ");
  const kernel = [
    `subroutine kernel(${args})`,
    ...(random.chance(0.3)
      ? [`implicit ${real} (x-z), integer (i-l, s)`]
      : ["integer :: i, j, l, step", `${real} :: y, z`]),
    `integer${random.chance(0.7) ? ", intent(in)" : ""} :: n, m, p`,
    "integer :: total",
    `${real} :: x, halved`,
    ...way.kernel,
    ...local.map((each) => (each.isAllocated ? `${real}, allocatable :: w(:,:)` : `${real} :: w(${boundsOf(each)})`)),
    "halved(z) = z / 2 + y / 8",
    ...local.flatMap((each) => (each.isAllocated ? `allocate (w(${boundsOf(each)}))` : [])),
    "y = 0.5; i = -1; j = -2; l = -3; step = 0",
    ...way.open,
    ...body,
    ...way.close,
    ...(random.chance(0.3) ? ["total = total + i + 3 * j + 5 * l"] : []),
    ...(random.chance(0.3) ? [random.pick(["x = x + y", "x = halved(x)"])] : []),
    "end subroutine",
  ];
  return [
    `module ${name}_module`,
    "use support",
    "implicit none",
    `${real}, parameter :: third = 1 / 3.0`,
    `${real} :: shared`,
    ...way.module,
    "interface generic",
    "module procedure generic, of_rows",
    "end interface",
    "contains",
    ...functionsOf(real),
    ...(way.isInternal ? [] : kernel),
    `subroutine ${name}(n, m, p)`,
    "integer :: n, m, p, total",
    `${real} :: x`,
    ...way.caller,
    ...way.start,
    ...way.memory.map((text) => `call fill(${text})`),
    "x = 0.375; shared = 0.625; total = 0",
    `call kernel(${args})`,
    ...[...way.memory, "x", "shared", "total"].map((text) => `call mix(${text})`),
    ...way.end,
    ...(way.isInternal ? ["contains", ...kernel] : []),
    "end subroutine",
    "end module",
  ];
}
