import test from "ava";
import { testCalls } from "./calls.js";
import { RELEASES } from "./releases.js";

for (const release of RELEASES) {
  const { CALLS } = release.module("calls.js");
  const { CALLS: MEASURE_CALLS } = release.module("measure-calls.js");
  testCalls(test, release, CALLS, release.recorded("fields.json"));

  test(`${release.name}: the calls use each flag of each subcommand`, (t) => {
    const { flags } = release.recorded("surface.json");
    const bare = (flag) => flag.replace(/^-+|=.*/gs, "");
    const used = [...CALLS, ...MEASURE_CALLS].flatMap(({ args }) =>
      args.filter((arg) => arg.startsWith("-")).map((flag) => `${args[0] in flags ? args[0] : ""} ${bare(flag)}`),
    );
    // All subcommands have these two from the parser of arguments, so one use stands for the rest.
    const isHelp = (flag) => flag === "-h" || flag === "--help";
    const offered = Object.entries(flags).flatMap(([command, names]) =>
      names.filter((flag) => command === "" || !isHelp(flag)).map((flag) => `${command} ${bare(flag)}`),
    );
    t.deepEqual(
      offered.filter((flag) => !used.includes(flag)),
      [],
    );
  });
}
