import { checkTransform } from "../support/compare.js";
import { whim } from "../support/eager.js";
import { enough, long, scaled, some } from "../support/suites.js";
import { transformer } from "../support/transformer.js";

long("random nests keep their results, and a second run changes none", (t) => {
  const { changed, failure } = checkTransform(transformer("affine-loop-interchange", { settles: true }), {
    count: scaled(1500),
  });
  t.is(failure, undefined);
  t.true(changed > enough(150), `only ${changed} were changed`);
});

long("random nests keep their results under rules that want every kind of change", (t) => {
  for (const seed of some([0, 1, 2, 3, 4])) {
    const transform = transformer("affine-loop-interchange", { files: whim(seed).rules });
    const { changed, failure } = checkTransform(transform, { count: scaled(200), first: 10_000 + 200 * seed });
    t.is(failure, undefined);
    t.true(changed > enough(20), `only ${changed} were changed`);
  }
});
