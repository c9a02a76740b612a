import { execFile } from "node:child_process";
import { promisify } from "node:util";
import test from "ava";

const [CALLS, MEGABYTE] = [30, 2 ** 20];

/** Each text has new names, long enough for V8 to keep them as slices of it. */
const CLIENT = `
  import { optimize } from "#dist/index.js";
  function call(n) {
    const name = "a_name_that_is_new_in_call_" + n;
    const text = \`func.func private @\${name}_callee()
      func.func @\${name}(%\${name}: memref<64x64xf32>, %x: f32) {
        affine.for %j_\${name} = 0 to 64 { affine.for %i = 0 to \${n + 2} {
          affine.store %x, %\${name}[%i, %j_\${name}] : memref<64x64xf32>
          \${name}.op
        } }
        return
      } // \${"-".repeat(${MEGABYTE})}\`;
    if (optimize(text).decisions.length !== 1) throw new Error("no nest was judged");
  }
  const heap = () => (gc(), process.memoryUsage().heapUsed);
  call(0);
  const before = heap();
  for (let n = 1; n <= ${CALLS}; n++) call(n);
  console.log(heap() - before);
`;

test("the library does not keep the texts of earlier calls alive", async (t) => {
  const flags = ["--expose-gc", "--input-type=module", "--eval", CLIENT];
  const { stdout } = await promisify(execFile)(process.execPath, flags);
  t.true(Number(stdout) < (CALLS / 3) * MEGABYTE, `the heap grew by ${stdout}`);
});
