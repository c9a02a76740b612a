/** Long tests, which are written once and shared by the two suites. test/llvm/ava.config.js finds the files that use this. */
import test from "ava";

const isSecondSuite = process.env.LOOPWRIGHT_TEST_SUITE === "second";

// As setup.js does in the first suite. The second cannot do so for all its files, since one installs packages.
delete process.env.NODE_EXTRA_CA_CERTS;

/** A test that both suites run, at the length that `scaled` gives. The second suite leaves out the file's plain tests. */
export const long = isSecondSuite ? test.only : test;

/** A number of cases: all in the second suite, and a tenth in the first. */
export const scaled = (count) => (isSecondSuite ? count : Math.ceil(count / 10));

/** A number of findings that those cases must exceed. Few cases vary more, so the first suite asks for less than a tenth. */
export const enough = (count) => (isSecondSuite ? count : Math.floor(count / 30));

/** A test that has no brief form, and that only the second suite runs. */
export const slow = isSecondSuite ? test.only : () => undefined;

/** Declares one row of a table of tests: the first suite runs one row in `every`, and the second suite the others. */
export const sampled = (index, every) => (index % every === 0 ? test : slow);

/** The cases of a long test: all in the second suite, and the first tenth in the first. */
export const some = (cases) => cases.slice(0, scaled(cases.length));
