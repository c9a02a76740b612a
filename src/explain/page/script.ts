/**
 * The page's one script. A browser forgets the focus when a link within a page is followed, so this notes the link in
 * the history, and Back returns to it. All else works without it.
 */
import { createHash } from "node:crypto";
import { markup } from "./markup.js";

export const SCRIPT = markup`<script>
addEventListener("click", ({ target }) => {
  const link = [...document.links].indexOf(target.closest("a"));
  if (link >= 0) history.replaceState({ link }, "");
});
addEventListener("popstate", ({ state }) => setTimeout(() => document.links[state?.link]?.focus()));
</script>`;

/** The page's policy lets only a script with this hash run. */
export const SCRIPT_HASH = `sha256-${createHash("sha256")
  .update(SCRIPT.source.replace(/<\/?script>/g, ""))
  .digest("base64")}`;
