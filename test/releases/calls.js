/**
 * Holds the command to a release's calls. A call has a `title`, `args`, and `expect(t, {stdout, stderr, json, files})`.
 * It may have `input`, `env`, an exit `status` other than 0, and the names of the `files` that `expect` reads.
 */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fieldsOf } from "./fields.js";
import { inCopyOfFiles } from "./releases.js";

const printsJson = ({ args }) => args.includes("--json");

/** Makes the calls in order and in one folder, so that each may read what an earlier one wrote. */
export function makeCalls(release, calls) {
  return inCopyOfFiles(release, (run, folder) =>
    calls.map((call) => {
      const { status, stdout, stderr } = run(call);
      const there = (call.files ?? []).filter((name) => existsSync(join(folder, name)));
      const files = Object.fromEntries(there.map((name) => [name, readFileSync(join(folder, name), "utf8")]));
      const json = printsJson(call) && stdout !== "" ? JSON.parse(stdout) : undefined;
      return { call, status, stdout, stderr, json, files };
    }),
  );
}

export function fieldsPrinted(endings) {
  return fieldsOf(endings.filter(({ json }) => json).map(({ call, json }) => [call.args[0], json]));
}

/** Declares a test for each call, and one for the JSON fields of them all. */
export function testCalls(test, release, calls, recordedFields) {
  let made;
  const endings = () => (made ??= makeCalls(release, calls));

  calls.forEach(({ title, status = 0, expect }, index) => {
    test(`${release.name}: ${title}`, (t) => {
      const ending = endings()[index];
      t.is(ending.status, status, ending.stderr);
      expect(t, ending);
    });
  });

  test(`${release.name}: each JSON field is still printed, with its type`, (t) => {
    t.like(fieldsPrinted(endings()), recordedFields);
  });
}
