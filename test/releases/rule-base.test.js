import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gunzipSync } from "node:zlib";
import { optimize } from "loopwright";
import { loopwright, temporaryFolder } from "../support/command.js";
import { sampled, slow } from "../support/suites.js";
import { errorsOf, printed, RELEASES } from "./releases.js";

function unpack(t, release, additions) {
  const folder = join(temporaryFolder(t), "base");
  const files = JSON.parse(gunzipSync(readFileSync(release.ruleBase)));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text + (additions[name] ?? ""));
  }
  return folder;
}

/** The base as it stands, or upgraded if it is refused with that advice. */
function usable(t, release, additions) {
  const folder = unpack(t, release, additions);
  const [error] = optimize("", { passes: "affine-loop-optimize", rulesDir: folder }).diagnostics.filter(
    ({ severity }) => severity === "error",
  );
  if (error) {
    t.true(error.message.includes(`'loopwright rules --upgrade ${folder}'`), error.message);
    t.like(loopwright(["rules", "--upgrade", folder]), { status: 0, stderr: "" });
  }
  return folder;
}

for (const release of RELEASES) {
  const { ADDITIONS, USES, CALL } = release.module("rule-base.js");

  for (const [index, { passes, input, expect }] of USES.entries()) {
    sampled(index, USES.length)(`${release.name}: its edited rule base decides ${input} under ${passes}`, (t) => {
      const result = optimize(release.source(input).text, { passes, rulesDir: usable(t, release, ADDITIONS) });
      t.deepEqual(errorsOf(result), []);
      expect(t, result);
    });
  }

  slow(`${release.name}: its edited rule base keeps all its edits through an upgrade`, (t) => {
    const folder = unpack(t, release, ADDITIONS);
    t.like(loopwright(["rules", "--upgrade", folder]), { status: 0, stderr: "" });
    CALL.expect(t, JSON.parse(printed(release, { args: [...CALL.args, "--rules-dir", folder] })));
  });

  slow(`${release.name}: the command explains by its edited rule base`, (t) => {
    const args = [...CALL.args, "--rules-dir", usable(t, release, ADDITIONS)];
    CALL.expect(t, JSON.parse(printed(release, { args })));
  });
}
