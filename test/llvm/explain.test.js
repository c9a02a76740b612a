import { readFileSync } from "node:fs";
import test from "ava";
import { explain } from "#dist/explain/explain.js";
import { renderText } from "#dist/explain/text.js";
import { accounted, chainsExplained, chainsIn } from "../explain/support.js";
import { loopwright } from "../support/command.js";
import { run } from "../support/interpreter.js";
import { corpusFiles, corpusPath } from "./support/tools.js";

test("--why-not i,t names A, lines 6 and 10, and two iterations that execution confirms", (t) => {
  const path = corpusPath("course", "interchange_invalid.mlir");
  const { stdout } = loopwright(["explain", "--why-not", "i,t", path]);
  const [, t1, i1, row, column, t2, i2] =
    /\(t = (\d+), i = (\d+)\) writes A\[(\d+), (\d+)\] at line 10,\s+and later \(t = (\d+), i = (\d+)\) reads it at line 6/.exec(
      stdout,
    );

  // The file reads beyond its buffer at the edges, so only a corner within them is run.
  const corner = readFileSync(path, "utf8").replaceAll("0 to 2048", "1 to 8");
  const interchanged = corner.replace(/for %([ti])/g, (_, name) => `for %${name === "t" ? "i" : "t"}`);
  const [write, read] = [`line 10 i=${i1},t=${t1}`, `line 6 i=${i2},t=${t2}`];
  const touches = (text) => {
    const found = [];
    const onAccess = ({ op, address, loops }) => {
      const iteration = loops.map(({ variable, value }) => `${variable.name}=${value}`).sort();
      const line = text.slice(0, op.span.start).split("\n").length;
      if (Number(address) === row * 2048 + Number(column)) found.push(`line ${line} ${iteration}`);
    };
    run(text, { entry: "interchange_invalid" }, { onAccess });
    return found.filter((touch) => touch === write || touch === read);
  };
  t.deepEqual(touches(corner), [write, read]);
  t.deepEqual(touches(interchanged), [read, write]);
});

for (const folder of ["course", "polybench", "traps", "pipelines", "upstream", "wild", "foreign"]) {
  test(`every nest of ${folder} has a reason, and its explained order is the one in the output`, (t) => {
    let count = 0;
    for (const file of corpusFiles(folder)) {
      for (const text of file.text.split(/\/\/ -----(?!-)/)) {
        const { source, histories, output } = accounted(text);
        // Some files hold mistakes on purpose.
        if (output === undefined) continue;
        const nests = histories.map((history) => explain(history, source));
        for (const { reason, status, hindrances, line } of nests) {
          t.regex(reason, /\w+ \w+/, `${file.name}:${line}`);
          if (status === "skipped") t.true(hindrances.length > 0 || /too |limit/.test(reason), `${file.name}:${line}`);
        }
        t.deepEqual(chainsExplained(nests), chainsIn(output), file.name);
        t.notRegex(renderText(nests, "input"), /\bS\d+\.L\d|undefined|NaN/, file.name);
        count += nests.length;
      }
    }
    t.log(`${count} nests`);
    t.true(count > 0);
  });
}
