import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gunzipSync } from "node:zlib";
import test from "ava";
import { optimize } from "loopwright";
import { temporaryFolder } from "../support/command.js";
import { errorsOf, printed, RELEASES } from "./releases.js";

function unpack(t, release, additions) {
  const folder = temporaryFolder(t);
  const files = JSON.parse(gunzipSync(readFileSync(release.path("recorded", "rule-base.json.gz"))));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text + (additions[name] ?? ""));
  }
  return folder;
}

for (const release of RELEASES) {
  const { ADDITIONS, USES, CALL } = release.module("rule-base.js");

  for (const { passes, input, expect } of USES) {
    test(`${release.name}: its edited rule base decides ${input} under ${passes}`, (t) => {
      const result = optimize(release.source(input).text, { passes, rulesDir: unpack(t, release, ADDITIONS) });
      t.deepEqual(errorsOf(result), []);
      expect(t, result);
    });
  }

  test(`${release.name}: the command explains by its edited rule base`, (t) => {
    const args = [...CALL.args, "--rules-dir", unpack(t, release, ADDITIONS)];
    CALL.expect(t, JSON.parse(printed(release, { args })));
  });
}
