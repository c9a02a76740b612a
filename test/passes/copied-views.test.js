import test from "ava";
import { optimize } from "#dist/index.js";
import { allocation } from "#dist/ir/build.js";
import { loadRules } from "#dist/passes/rules.js";
import { overlapsAfter, THROUGH_VIEWS, unknownView } from "../support/views.js";

const messagesOf = (text) =>
  optimize(THROUGH_VIEWS, { schedule: { name: "s", text: `function f\n${text}` } }).diagnostics.map(
    ({ message }) => message,
  );

test("a view that an earlier edit has copied still overlaps its buffer", (t) => {
  t.deepEqual(messagesOf("time-tile i 1 window 4"), []);
  t.regex(messagesOf("time-tile i 1 window 4\norder j, k, i").join(), /illegal/);
});

test("a buffer that the module's facts lack may overlap any other, unless an edit has allocated it", (t) => {
  const rules = loadRules({ files: [], parameters: {} });
  const fresh = ({ type }) => allocation("fresh", type.element, type.shape).results[0];
  t.deepEqual(
    [(same) => same, fresh, unknownView].map((replace) => overlapsAfter(replace, rules)),
    [0, 0, 3],
  );
});
