/** The arrays of a random C function, in the ways in which C programs keep them. */

const TYPES = {
  double: "f64",
  float: "f32",
  unsigned: "int",
  "unsigned char": "int",
  short: "int",
  "unsigned long": "int",
};

export const isReal = (type) => TYPES[type] !== "int";

/** Each dimension is as long as the greatest of its `extents`, which are C expressions. Subscripts stay below one of those. */
export class Arr {
  constructor(name, type, rank, style) {
    Object.assign(this, { name, type, rank, style, extents: Array.from({ length: rank }, () => new Set(["1"])) });
  }

  /** `subscripts` are `{text, extent}`. */
  at(subscripts) {
    subscripts.forEach(({ extent }, dim) => this.extents[dim].add(extent));
    const [name, texts] = [this.name, subscripts.map(({ text }) => text)];
    const [i, j, k] = texts.map((text) => (/^\w+$/.test(text) ? text : `(${text})`));
    if (this.rank === 1 || /vla|rows|global/.test(this.style)) return name + texts.map((text) => `[${text}]`).join("");
    if (this.style === "struct") return `${name}->data[${i} * ${name}->stride + ${j}]`;
    if (this.style === "accessor") return `*at_${name}(${name}, ${texts.join(", ")})`;
    if (this.rank === 3) return `${name}[(${i} * ${name}_1 + ${j}) * ${name}_2 + ${k}]`;
    return this.style === "column" ? `${name}[${j} + ${name}_1 * ${i}]` : `*(${name} + ${i} * ${name}_1 + ${j})`;
  }

  get isFlat() {
    return this.rank === 1 ? this.style !== "global" && this.style !== "temporary" : /flat|column/.test(this.style);
  }

  /** What stands before the function. */
  declarations(prefix) {
    const { name, type, style, rank } = this;
    if (style === "global") return [`static ${type} ${name}${"[GLOBAL]".repeat(rank)};`];
    if (rank === 1 || !/struct|accessor/.test(style)) return [];
    const accessor = `static inline ${type} *at_${name}(const struct ${prefix}${name} *m, int r, int c) { return m->data + r * m->stride + c; }`;
    return [
      `struct ${prefix}${name} { int rows, stride; ${type} *data; };`,
      ...(style === "accessor" ? [accessor] : []),
    ];
  }

  parameters(prefix) {
    const { name, type, style, rank } = this;
    const inner = this.extents.slice(1).map((_, dim) => `${name}_${dim + 1}`);
    if (style === "global") return [];
    if (style === "temporary") return [...inner, `${name}_count`].map((each) => `int ${each}`);
    if (rank > 1 && /struct|accessor/.test(style)) return [`const struct ${prefix}${name} *${name}`];
    if (rank > 1 && style === "rows") return [`${type} **${name}`];
    const declarator =
      rank > 1 && style === "vla" ? `${name}[]${inner.map((each) => `[${each}]`).join("")}` : `*${name}`;
    return [...inner.map((each) => `int ${each}`), `${type} ${declarator}`];
  }

  /**
   * `{before, args, after}` for a call. `odd` is a C expression: 1 shortens the rows, 2 puts the array into `partner`'s
   * memory, and 3 parts the rows behind pointers unevenly.
   */
  passing(prefix, partner) {
    const { name, type, style, rank } = this;
    const hash = (address, count) =>
      `hash_${TYPES[type]}(${address}, ${count}${isReal(type) ? "" : ` * sizeof(${type})`});`;
    const fill = (address, count) =>
      `for (long e = 0; e < (long)(${count}); e++) ((${type} *)${address})[e] = (${type})${isReal(type) ? "real()" : "whole()"};`;
    if (style === "global")
      return {
        before: [fill(name, `sizeof ${name} / sizeof(${type})`)],
        args: [],
        after: [hash(name, `sizeof ${name} / sizeof(${type})`)],
      };
    const lengths = this.extents.map(
      (all, dim) => `int ${name}_${dim} = ${[...all].reduce((a, b) => `larger(${a}, ${b})`)};`,
    );
    const inner = this.extents.slice(1).map((_, dim) => `${name}_${dim + 1}`);
    const count = `long ${name}_count = ${[`${name}_0`, ...inner].join(" * ")};`;
    if (style === "temporary") return { before: [...lengths, count], args: [...inner, `${name}_count`], after: [] };
    const before = [
      ...lengths,
      count,
      `${type} *${name}_own = malloc(${name}_count * sizeof(${type})), *${name} = ${name}_own;`,
      fill(name, `${name}_count`),
    ];
    if (partner)
      before.push(
        `if (odd == 2 && ${name}_count <= ${partner.name}_count) ${name} = ${partner.name}_own + (${partner.name}_count - ${name}_count) / 2;`,
      );
    if (rank > 1)
      before.push(`if (odd == 1 && ${inner.at(-1)} > 2 && ${style !== "vla" ? 1 : 0}) ${inner.at(-1)} -= 2;`);
    const after = [hash(`${name}_own`, `${name}_count`), `free(${name}_own);`];
    if (rank > 1 && /struct|accessor/.test(style))
      return {
        before: [...before, `struct ${prefix}${name} ${name}_s = { ${name}_0, ${name}_1, ${name} };`],
        args: [`&${name}_s`],
        after,
      };
    if (rank === 1 || style !== "rows") return { before, args: [...inner, `(void *)${name}`], after };
    const rows = [
      `${type} **${name}_rows = malloc(${name}_0 * sizeof(${type} *));`,
      `for (int r = 0; r < ${name}_0; r++) ${name}_rows[r] = ${name} + (odd == 3 && r == 2 ? 0 : r) * ${name}_1;`,
    ];
    return { before: [...before, ...rows], args: [`${name}_rows`], after: [...after, `free(${name}_rows);`] };
  }
}
