/** Scatterings against brute force: the loops that they become, and which of them are legal. */
import test from "ava";
import { explain } from "#dist/index.js";
import { Random } from "../support/generator/random.js";
import { fromScop, pointsOf, scopOf, scopsIn, visitor } from "../support/scops.js";
import { long, scaled } from "../support/suites.js";

const SIZES = [
  [0, 3],
  [4, 1],
  [5, 6],
  [7, 7],
];

function randomTime(random, loops) {
  const [i, j = "0"] = random.shuffled(loops);
  const form = (name) =>
    random.pick([name, name, name, `-${name}`, `${name} + 1`, `2*${name}`, `${name} + N`, `${i} + ${j}`, "M"]);
  const place = () => random.integer(0, 1);
  const plain = () => `c1 = ${place()}; c2 = ${form(i)}; c3 = ${place()}; c4 = ${form(j)}; c5 = ${place()}`;
  return random.pick([
    plain,
    plain,
    () => `c1 = ${place()}; 3*c2 <= ${i} < 3*c2 + 3; c3 = ${form(j)}; c4 = ${i}`,
    () => `c1 = ${place()}; c2 = ${form(i)}`,
    () => `${i} < 3; ${plain()} | 3 <= ${i}; ${plain()}`,
  ])();
}

function randomStatements(random) {
  return Array.from({ length: random.integer(1, 3) }, () => {
    const loops = random.pick([["i"], ["i", "j"], ["i", "j"]]);
    const box = `0 <= i < ${random.pick(["N", "M"])}${loops[1] ? `; ${random.pick(["0", "i"])} <= j < ${random.pick(["N", "M"])}` : ""}`;
    const more = () =>
      random.pick([
        "",
        "",
        "",
        "; i = 2*l1",
        `; 3*l1 <= i + ${loops.at(-1)} <= 3*l1 + 1`,
        "; 2 <= i",
        "; i + 1 = 2*l1 + 4*l2",
      ]);
    const element = () =>
      `${random.pick(["A", "B"])}[${random.pick(["i", "i - 1", "i + 1"])}][${random.pick([loops.at(-1), `${loops.at(-1)} - 1`, "0"])}]`;
    const domain = random.chance(0.2) ? `${box}${more()} | ${box}${more()}` : box + more();
    return { loops: loops.join(" "), domain, time: randomTime(random, loops), body: `${element()} = ${element()}` };
  });
}

long("the loops of random scatterings visit what brute force does, in its order", (t) => {
  let visits = 0;
  for (let seed = 0; seed < scaled(300); seed++) {
    const [scop] = scopsIn(scopOf(...randomStatements(new Random(seed))));
    const visit = visitor(scop);
    for (const sizes of SIZES) t.deepEqual(visit(sizes), pointsOf(scop, sizes), `seed ${seed} at ${sizes}`);
    visits += visit(SIZES[3]).length;
  }
  t.true(visits > scaled(300) * 10);
});

/** Whether each element is written in one order, and is read between the same writes. */
function keepsDependences(statements, before, after, sizes) {
  const [N, M] = sizes;
  const historyOf = (text) => {
    const [writers, seen] = [new Map(), new Map()];
    for (const point of pointsOf(scopsIn(text)[0], sizes)) {
      const [number, i, j] = point.split(" ").map(Number);
      const elements = statements[number].body
        .split(" = ")
        .map((element) =>
          element.replace(/(?<=\[)[^\]]*/g, (form) => new Function("i, j, N, M", `return ${form}`)(i, j, N, M)),
        );
      seen.set(
        point,
        elements.map((element) => writers.get(element)),
      );
      writers.set(elements[0], point);
    }
    return JSON.stringify([...seen].sort());
  };
  return historyOf(before) === historyOf(after);
}

long("a random schedule is taken if brute force finds it legal, and else refused with a witness", (t) => {
  const counts = { taken: 0, refused: 0 };
  for (let seed = 0; seed < scaled(200); seed++) {
    const random = new Random(seed);
    const statements = randomStatements(random).map((each, at) => ({
      ...each,
      time: [random.chance(0.5) ? at : 0, "i", at, each.loops.at(-1)],
    }));
    const before = scopOf(...statements);
    const after = scopOf(...statements.map((each) => ({ ...each, time: randomTime(random, each.loops.split(" ")) })));
    const { output, diagnostics } = fromScop(before, { import: { name: "new.scop", text: after } });
    counts[output ? "taken" : "refused"]++;
    if (output)
      for (const sizes of SIZES) {
        t.true(keepsDependences(statements, before, after, sizes), `seed ${seed}`);
        t.deepEqual(pointsOf(scopsIn(output)[0], sizes), pointsOf(scopsIn(after)[0], sizes), `seed ${seed}`);
      }
    else {
      const [{ message }] = diagnostics;
      t.regex(message, /reverses a dependence.* iteration /, `seed ${seed}`);
      const sizes = ["N", "M"].map((name) => Number(new RegExp(`${name} = (-?\\d+)`).exec(message)?.[1] ?? 0));
      t.false(
        [sizes, ...SIZES].every((each) => keepsDependences(statements, before, after, each)),
        `seed ${seed}: ${message}`,
      );
    }
  }
  t.true(counts.taken > 2 && counts.refused > 2);
});

const SQUARE = { loops: "i j", domain: "0 <= i < N; 0 <= j < N", time: ["i", "j"] };
const PRODUCT = {
  loops: "i j k",
  domain: "0 <= i < N; 0 <= j < N; 0 <= k < N",
  time: ["i", "j", "k"],
  body: "C[i][j] = C[i][j] + A[i][k] * B[k][j]",
};

test("passes, scripts and explain work on a scop, and its new scatterings are legal", (t) => {
  const text = scopOf(PRODUCT);
  t.regex(fromScop(text, { passes: "affine-loop-interchange", emit: "c" }).output, /int i [^]*int k [^]*int j /);
  t.deepEqual(
    explain(text, { language: "openscop", passes: "affine-loop-interchange" }).nests.map(({ status }) => status),
    ["changed"],
  );
  for (const options of [
    { passes: "affine-loop-optimize{tile-size=2}" },
    { schedule: { name: "s", text: "function scop\nskew j by i\nthen\nfunction scop\ntile i 3, j 2" } },
  ]) {
    const { output } = fromScop(text, options);
    const points = pointsOf(scopsIn(output)[0], [5, 0]);
    t.notDeepEqual(points, pointsOf(scopsIn(text)[0], [5, 0]));
    t.deepEqual(points.toSorted(), pointsOf(scopsIn(text)[0], [5, 0]));
    t.deepEqual(visitor(scopsIn(text)[0], options)([5, 0]), points);
    t.truthy(fromScop(text, { import: { name: "new.scop", text: output } }).output);
  }
});

test("what OpenScop cannot hold is refused by its name", (t) => {
  const said = (options) => fromScop(scopOf(PRODUCT), options).diagnostics[0].message;
  t.regex(said({ passes: "affine-loop-optimize{vector-width=4}" }), /^'vector-width' changes more than when/);
  t.regex(said({ schedule: { name: "s", text: "function scop\njam i 2" } }), /^'jam' changes more than when/);
});

const copy = { ...SQUARE, body: "A[i][j] = B[i][j]" };
const IMPORTS = {
  "a may-write of any element": [
    { ...SQUARE, body: "A[?][j] = B[i][j]" },
    { time: ["-i", "j"] },
    /reverses a dependence/,
  ],
  "a smaller domain": [
    copy,
    { domain: "0 <= i < N; 1 <= j < N" },
    /statement 1 has another domain: it lacks the point i = 0, j = 0, N = 1/,
  ],
  "another subscript": [
    copy,
    { body: "A[i][j] = B[j][i]" },
    /statement 1 reads elements of B that the region's does not/,
  ],
  "a missing read": [copy, { body: "A[i][j] = 0" }, /statement 1 does not read all of B/],
  "a scattering that leaves iterations out": [
    copy,
    { time: "c1 = i; c2 = j; j = 2*l1" },
    /no time to an iteration of statement 1: i = 0, j = 1/,
  ],
  "a scattering that runs iterations twice": [copy, { time: "0 <= c1 <= 1; c2 = i; c3 = j" }, /two times/],
};

for (const [title, [statement, changes, message]] of Object.entries(IMPORTS))
  test(`an import is refused for ${title}`, (t) => {
    const [error] = fromScop(scopOf(statement), {
      import: { name: "new.scop", text: scopOf({ ...statement, ...changes }) },
    }).diagnostics;
    t.regex(error.message, message);
    t.is(error.location.file, "new.scop");
  });

test("the same sets in other words match, whatever the bodies say", (t) => {
  const text = scopOf({
    ...copy,
    domain: "0 <= j < N; 0 <= i < N; i < 3 | 2 <= i < N; 0 <= j < N",
    time: ["j", "i"],
    body: "A[i][j] = 2 * B[i][j]",
  });
  t.regex(fromScop(scopOf(copy), { import: { name: "new.scop", text }, emit: "c" }).output, /int j [^]*int i [^]*= B/);
});

test("iterators that count tiles, as Pluto adds them, are no mismatch", (t) => {
  const tiled = {
    ...copy,
    loops: "t u i j",
    domain: `${copy.domain}; 2*t <= i < 2*t + 2; 3*u <= j < 3*u + 3`,
    time: ["u", "t", "i", "j"],
  };
  const { output } = fromScop(scopOf(copy), { import: { name: "new.scop", text: scopOf(tiled) } });
  const expected = pointsOf(scopsIn(scopOf(tiled))[0], [7, 0]).map((point) => point.replace(/ \d \d/, ""));
  t.deepEqual(pointsOf(scopsIn(output)[0], [7, 0]), expected);
});
