import { readFileSync } from "node:fs";
import test from "ava";
import { transformSync } from "esbuild";
import { RELEASES } from "./releases.js";

/** Node 20 reads no TypeScript, and a module from a data URL can import a package only by its full URL. */
function importClient(release) {
  const { code } = transformSync(readFileSync(release.path("client.ts"), "utf8"), { loader: "ts" });
  const linked = code.replace('"loopwright"', JSON.stringify(import.meta.resolve("loopwright")));
  return import(`data:text/javascript,${encodeURIComponent(`${linked}//# sourceURL=client.ts`)}`);
}

const clients = await Promise.all(RELEASES.map(importClient));

for (const [index, release] of RELEASES.entries()) {
  const { usesOf } = clients[index];
  for (const [title, use] of Object.entries(usesOf((file) => release.source(file)))) {
    test(`${release.name}: ${title}`, (t) => use(t));
  }
}
