import { Html } from './html.ts';

export const STYLE = new Html(`
:root { color-scheme: light dark; --value: #05603a; --note: #5c6370; --bad: #b42318; --mark: #fff3c4; --rule: #d0d5dd; }
@media (prefers-color-scheme: dark) {
  :root { --value: #75e0a7; --note: #a0a8b4; --bad: #fda29b; --mark: #4a3d0b; --rule: #3d444d; }
}
body { margin: 0; font: 15px/1.45 system-ui, sans-serif; overflow-wrap: anywhere; }
main > div { padding: 0 1.25rem 1.25rem; min-width: 0; box-sizing: border-box; }
@media (min-width: 1000px) {
  main { display: grid; grid-template-columns: 2fr 3fr; height: 100vh; }
  main > div { overflow: auto; }
  .chosen { border-left: 1px solid var(--rule); }
}
h1 { font-size: 1.3rem; }
h2 { font-size: 1.05rem; margin: 1.4rem 0 0.5rem; }
pre, code, table, .tree, .value, .call { font: 13px/1.5 ui-monospace, Menlo, Consolas, monospace; }
pre, .code { white-space: pre-wrap; }
code { display: block; }
.failure { border-left: 3px solid var(--bad); padding-left: 0.75rem; }
.value { color: var(--value); }
.raised { color: var(--bad); }
.note, thead, tbody th { color: var(--note); font-weight: normal; }
.chain { padding-left: 1.5rem; }
.chain li { margin-bottom: 0.6rem; }
.tree, .tree ul { list-style: none; margin: 0; padding-left: 1rem; }
.tree { padding: 0; }
.leaf { padding-left: 1rem; }
summary { cursor: pointer; }
table { border-collapse: collapse; width: 100%; }
th, td { padding: 1px 0.5rem; text-align: left; vertical-align: top; }
thead { font-family: system-ui, sans-serif; border-bottom: 1px solid var(--rule); }
th { font-weight: normal; }
th:first-child { width: 1%; text-align: right; white-space: nowrap; }
.code { width: 55%; }
tr:target { background: var(--mark); }
tr { scroll-margin-top: 12rem; }
section { display: none; outline: none; }
section:target, section:has(:target), .chosen:not(:has(:target)) .first { display: block; }
`);
