import test from "ava";
import { onDevice, PACKED, REFUSED } from "./refused.js";
import { PRODUCT, scheduled } from "./support.js";

/** The one error, as "LINE: MESSAGE". */
function errorOf(text, script) {
  const { output, diagnostics } = scheduled(text, script);
  const errors = diagnostics.filter(({ severity }) => severity === "error");
  if (output !== undefined || errors.length !== 1) return `${errors.length} errors`;
  const [{ location, message }] = errors;
  return `${location.file === "s" ? location.line : location.file}: ${message}`;
}

for (const [what, text, script, expected] of REFUSED) {
  test(`${what} is an error at its line`, (t) => t.regex(errorOf(text, script), expected));
}

test("on a device, the edits that allocate nothing are made", (t) => {
  t.regex(scheduled(onDevice(PRODUCT), PACKED.replace(/\npack.*/, "")).output, /vector<2xf64>/);
});
