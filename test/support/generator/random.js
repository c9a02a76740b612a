/** A seeded stream of choices. */
export class Random {
  constructor(seed) {
    this.state = Math.imul(seed, 0x2c1b3c6d) ^ 0x5bd1e995;
  }

  /** In [0, 1): a Weyl sequence through an integer hash, so that neighbouring seeds are unrelated. */
  next() {
    this.state = (this.state + 0x9e3779b9) | 0;
    let bits = Math.imul(this.state ^ (this.state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  }

  chance(probability) {
    return this.next() < probability;
  }

  /** Both ends are included. */
  integer(low, high) {
    return low + Math.floor(this.next() * (high - low + 1));
  }

  pick(items) {
    return items[this.integer(0, items.length - 1)];
  }

  shuffled(items) {
    const rest = [...items];
    return items.map(() => rest.splice(this.integer(0, rest.length - 1), 1)[0]);
  }

  /** Between `low` and `high` results of `draw`. */
  several(low, high, draw) {
    return Array.from({ length: this.integer(low, high) }, draw);
  }
}
