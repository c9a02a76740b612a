/** The page's one style sheet. Each colour is a pair, for light and for dark. */
import { markup } from "./markup.js";

export const STYLE = markup`<style>
:root {
  color-scheme: light dark;
  --page: light-dark(#f6f7f9, #11151b); --card: light-dark(#fff, #1a2029); --well: light-dark(#f3f5f8, #12171e);
  --ink: light-dark(#1b2330, #e3e8ef); --faint: light-dark(#566173, #9ba7b8); --rule: light-dark(#d8dde5, #333d4b);
  --source: light-dark(#5d6b80, #98a6ba); --chosen: light-dark(#0b63c5, #6db3ff); --asked: light-dark(#8a3fc0, #cfa0f5);
  --runner-up: light-dark(#0a756c, #55cbbd); --flow: light-dark(#a85400, #f5b054); --bad: light-dark(#c01c3c, #ff8095);
  --tone: var(--source); --mono: ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace;
}
:root:has(#light:checked) { color-scheme: light }
:root:has(#dark:checked) { color-scheme: dark }
.source { --tone: var(--source) } .chosen, .changed { --tone: var(--chosen) } .asked { --tone: var(--asked) }
.runner-up { --tone: var(--runner-up) } .skipped, .flow { --tone: var(--flow) } .reuse, .kept { --tone: var(--source) }
.reversed, .illegal { --tone: var(--bad) }
* { box-sizing: border-box }
body { margin: 0 auto; padding: 1.5rem clamp(.5rem, 3vw, 2rem) 4rem; max-width: 82rem; background: var(--page);
  color: var(--ink); font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
header { display: flex; flex-wrap: wrap; gap: .5rem 2rem; justify-content: space-between; align-items: start }
h1 { margin: 0; font: 600 1.3rem/1.3 var(--mono) }
h2 { display: inline; margin: 0; font-size: 1.1rem }
h3 { margin: 2rem 0 .5rem; padding-top: 1rem; border-top: 1px solid var(--rule); font-size: 1.05rem }
p { margin: .4rem 0 }
a { color: var(--chosen) }
code, pre { font: .87em/1.55 var(--mono) }
:focus-visible { outline: 2px solid var(--chosen); outline-offset: 2px }
:target { scroll-margin-top: 3rem }
summary { cursor: pointer; border-radius: 4px }
summary::marker { color: var(--faint) }
fieldset { display: flex; gap: .8rem; margin: 0; padding: 0; border: 0; color: var(--faint); font-size: .87rem }
.unseen, .defs { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%) }
.card { margin-top: 1rem; padding: 1rem clamp(.7rem, 2vw, 1.5rem); background: var(--card); border: 1px solid var(--rule);
  border-radius: 10px }
.note { color: var(--faint); font-size: .87rem } .note code { color: var(--ink); font-size: 1em }
.bad { color: var(--bad); font-weight: 600 }
.badge { padding: 0 .55em; border: 1px solid; border-radius: 1em; color: var(--tone); font: 600 .78rem/1.6 system-ui, sans-serif;
  white-space: nowrap }
.orders { margin: .8rem 0 .2rem; font-size: 1.35rem } .orders code { color: var(--tone); font-weight: 600 }
.callout { margin: .8rem 0; padding: .3rem .9rem; border-left: 3px solid var(--tone); background: var(--well) }
.command { white-space: pre-wrap }
.witness { display: grid; grid-template-columns: 1fr auto 1fr; gap: .2rem .4rem; align-items: center; max-width: 36rem; margin: .5rem 0 }
.witness .when { grid-column: 1 / -1 } .witness small { display: block; color: var(--faint) }
.instance { padding: .2rem .5rem; border: 1px solid var(--rule); border-radius: 6px; background: var(--card) }
.scroll { position: relative; overflow: auto; max-height: 34rem }
table { border-collapse: collapse; width: 100%; font-size: .9rem; overflow-wrap: normal }
th, td { padding: .3rem .9rem .3rem 0; border-bottom: 1px solid var(--rule); text-align: left; vertical-align: baseline }
thead th { color: var(--faint); font-weight: 500 } tbody th { font-weight: 500 } tbody tr:last-child > * { border: 0 }
td code, td .kind { white-space: nowrap } .reason { min-width: 18rem }
.panels { display: grid; gap: 1rem 1.5rem; grid-template-columns: repeat(auto-fit, minmax(min(100%, 19rem), 1fr)); margin: .6rem 0 }
.panels.wide { grid-template-columns: repeat(auto-fit, minmax(min(100%, 30rem), 1fr)) }
figure { margin: 0; min-width: 0 }
figcaption { margin-bottom: .4rem; padding-bottom: .2rem; border-bottom: 2px solid var(--tone); color: var(--tone); font-weight: 600 }
figcaption code { margin-left: .4em; color: var(--ink) }
pre { margin: 0; padding: .6rem .8rem; background: var(--well); border-radius: 6px; tab-size: 4; overflow-wrap: normal }
pre span[data-line]::before { content: attr(data-line); display: inline-block; min-width: 2.5ch; margin-right: 1.5ch;
  color: var(--faint); font-weight: 400; text-align: right }
pre .loop { color: var(--tone); font-weight: 700 } .source pre .loop { color: var(--ink) }
.view { margin: .5rem 0 }
svg { max-width: 100% } svg.plane, svg.lines { display: block }
svg text { fill: var(--ink); font: 11px var(--mono); text-anchor: middle }
svg .axis { font-size: 13px; font-weight: 700 } svg .tick { fill: var(--faint) }
.point circle { fill: var(--tone); stroke: var(--tone); stroke-opacity: .5 } .outside { fill: var(--rule) }
.arrow { fill: none; stroke: var(--tone); stroke-width: 1.4 } marker path { fill: var(--tone) }
.arrow.flow { marker-end: url(#head-flow) } .arrow.reuse { marker-end: url(#head-reuse) }
.arrow.reversed { marker-end: url(#head-reversed); stroke-width: 2.6 } .unsure { stroke-dasharray: 3 3 }
.line { fill: var(--well); stroke: var(--faint); stroke-opacity: .55 } .used { fill: var(--tone) }
.joint { stroke: var(--ink); stroke-width: 2 }
.total { margin: 0; font-size: 1.25rem; font-weight: 600 }
.key { display: flex; flex-wrap: wrap; gap: .1rem 1.2rem; margin: .4rem 0; padding: 0; list-style: none; color: var(--faint);
  font-size: .87rem }
.key li { display: flex; gap: .4rem; align-items: center }
.costs { table-layout: fixed } .costs th, .costs td { border: 0; padding-block: .2rem; vertical-align: middle }
.costs thead th + th { border-bottom: 2px solid var(--tone); color: var(--tone); font-weight: 600; vertical-align: bottom }
.costs thead code { display: block; color: var(--ink) } .costs th { overflow-wrap: anywhere }
.costs thead th:first-child { width: 30% }
.costs .sum > * { padding-top: .6rem; font-weight: 700 } .costs .decides > * { background: var(--well) }
.costs .meaning td { padding-top: 0; color: var(--faint); font-size: .8rem; overflow-wrap: anywhere }
.cost { display: grid; grid-template-columns: 3.6rem 1fr; gap: 0 .6rem; align-items: center; font-variant-numeric: tabular-nums }
.cost data { text-align: right } .bar { height: .7rem; border-radius: 0 3px 3px 0; background: var(--tone); print-color-adjust: exact }
.proof, .proof ul { margin: 0; padding: 0; list-style: none }
/* Each level gives up a part of the width that is left, so the deepest still has room. */
.proof ul { margin-left: min(.3rem, .3%); padding-left: min(.9rem, 1.1%); border-left: 1px solid var(--rule) }
.proof li { margin: .15rem 0 } .proof .leaf { padding-left: 1rem }
.proof var { color: var(--runner-up); font-style: normal }
.proof small { color: var(--faint) } .proof { overflow-x: auto; padding: 4px }
.proof :target > summary, dt:target, dt:target + dd { background: color-mix(in srgb, var(--chosen) 14%, transparent) }
dt { margin-top: .7rem; color: var(--faint); font: .8rem/1.6 var(--mono) } dd { margin: 0 } dd code { white-space: pre-wrap }
@media (max-width: 40rem) {
  .cost { grid-template-columns: 1fr } .cost data { text-align: left } .costs { font-size: .8rem }
  .costs th, .costs td { padding-right: .4rem } .costs .badge { display: block; padding: 0; border: 0; white-space: normal; font-size: .7rem }
}
@media (forced-colors: active) { .bar { background: CanvasText } svg { forced-color-adjust: none; background: var(--card) } }
@media print { fieldset { display: none } .scroll { max-height: none } pre { white-space: pre-wrap } }
</style>`;
