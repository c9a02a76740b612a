import { Database } from "#dist/datalog/database.js";
import { loadProgram } from "#dist/datalog/load.js";
import { UserError } from "#dist/source.js";

/** Loads `base` as base.dl and each of `users` as user1.dl, user2.dl, ... */
export function load(base, users = [], included = {}) {
  const files = [
    { source: { name: "base.dl", text: base }, user: false },
    ...users.map((text, index) => ({ source: { name: `user${index + 1}.dl`, text }, user: true })),
  ];
  return loadProgram(files, (name) => {
    if (!(name in included)) throw new UserError(`cannot read ${name}`);
    return { name, text: included[name] };
  });
}

export function database(base, facts = {}, functors = {}) {
  return Database.create(load(base)).extend({ facts, functors });
}

/** Rows as sorted text, in which 1, 1n and "1" all differ. */
export function show(rows) {
  const literal = (value) => (typeof value === "bigint" ? `${value}n` : JSON.stringify(value));
  return rows.map((row) => row.map(literal).join(" ")).sort();
}
