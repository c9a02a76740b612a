import { optimize } from "loopwright";
import { sampled } from "../support/suites.js";
import { errorsOf, RELEASES } from "./releases.js";

/** The library has no queries, so this makes a nest be skipped, with a reason of ours, just if the goal holds. */
const probe = (goal) => ({
  name: "probe.dl",
  text: `refusal("meets the goal", Probed) :- loop(Probed, _, _), ${goal}.`,
});

for (const release of RELEASES) {
  for (const [index, use] of release.module("rule-files.js").USES.entries()) {
    const { rules, target, input, passes = "affine-loop-interchange", holds, decision } = use;
    sampled(index, 4)(`${release.name}: ${rules ?? target} has its effect under ${passes}`, (t) => {
      const result = optimize(release.source(input).text, {
        passes,
        target: target && release.source(target),
        rules: [...(rules ? [release.source(rules)] : []), ...(holds ? [probe(holds)] : [])],
      });
      t.deepEqual(errorsOf(result), []);
      if (holds) t.regex(result.decisions[0].reason, /meets the goal/);
      else decision(t, result.decisions[0]);
    });
  }
}
