// One page for a recording. It has no script: the tree is `details`, and a link's target is the chosen call.
import { clip } from '../../common/text.ts';
import { showCall } from '../../recording/answers/query.ts';
import type { CallNode, ShownCall, ShownHop } from '../../recording/answers/shapes.ts';
import type { View } from '../../recording/answers/view.ts';
import type { Call } from '../../recording/events/model.ts';
import type { Timeline } from '../../recording/events/timeline.ts';
import type { Redactor } from '../../safety/redaction/redactor.ts';
import { markup, type Html } from './html.ts';
import { STYLE } from './page-style.ts';
import { hopNotes, pairsOf, resultOf, summaryOf, type RunReply } from './sections.ts';

/** The calls that the page holds, each with its process, and all the calls that each made. */
interface Tree {
  shown: Map<Call, Timeline>;
  children: Map<Call | undefined, Call[]>;
  /** Those that the explanation names, and their callers. */
  open: Set<Call>;
}

const MAX_CALLS = 400;
const MAX_CHILDREN = 30;
const MAX_DEPTH = 100;
const MAX_SOURCE_LINES = 300;

export function renderPage(reply: RunReply, view: View, redactor: Redactor): string {
  const { failure, origin = [], suspects = [], hang, output } = reply;
  const steps: ShownHop[] = [...(failure ? [failure] : []), ...origin, ...suspects, ...(hang?.repeating ?? [])];
  const named = [...steps.flatMap(({ callId }) => callId ?? []), ...idsIn(reply.calls as CallNode[] | undefined)];
  const tree = chooseCalls(view, named);
  const sources = new Map<string, string[]>();
  const sourceOf = (path: string): string[] => {
    const lines =
      sources.get(path) ?? redactor.sourceLines((view.recording.sources.get(path) ?? []).map((line) => `${line}\n`));
    sources.set(path, lines);
    return lines;
  };
  const first = origin[0]?.callId ?? named[0];
  const title = failure ? `${failure.test ?? 'The run'} failed` : 'Recorded run';
  const chain = (heading: string, items: Html[]): Html | false =>
    items.length > 0 && markup`<h2>${heading}</h2><ol class="chain">${items}</ol>`;

  return markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${title}</title>
<style>${STYLE}</style>
<main>
<div class="story">
<h1>${title}</h1>
${failure && markup`<pre class="failure">${failure.text}</pre><ul class="chain">${stepItem({ ...failure, ...failure.location, test: undefined }, 'failed')}</ul>`}
${chain(
  'Where the value came from',
  origin.map((hop) => stepItem(hop, hop.how)),
)}
${chain(
  'What it was repeating',
  (hang?.repeating ?? []).map((step) => stepItem(step, `${step.times} times`)),
)}
${chain(
  'Suspects',
  suspects.map((step) => stepItem(step, step.why)),
)}
<h2>Calls</h2>
<ul class="tree">${branch(view, tree, undefined)}</ul>
<h2>Run</h2>
${summaryOf(reply).map((line) => markup`<p>${line}</p>`)}
${output && markup`<details><summary>Output (its end)</summary><pre>${output}</pre></details>`}
</div>
<div class="chosen">
${[...tree.shown].map(([call, timeline]) => callPanel(view, timeline, call, { tree, first, source: sourceOf(call.fn.path) }))}
</div>
</main>
</html>
`.text;
}

function idsIn(calls: CallNode[] = []): string[] {
  return calls.flatMap(({ id, calls: inner }) => [...(id ? [id] : []), ...idsIn(inner)]);
}

/** The named calls and their callers, and then what those called, a level at a time. */
function chooseCalls({ recording }: View, named: string[]): Tree {
  const tree: Tree = { shown: new Map(), children: new Map(), open: new Set() };
  for (const id of named) {
    const { timeline, call } = recording.findCall(id);
    let depth = 0;
    for (let each: Call | undefined = call; each && depth++ < MAX_DEPTH; each = each.parent) {
      tree.shown.set(each, timeline);
      tree.open.add(each);
    }
  }
  for (const timeline of new Set(tree.shown.values())) {
    for (const call of timeline.calls) {
      const siblings = tree.children.get(call.parent) ?? [];
      tree.children.set(call.parent, siblings);
      siblings.push(call);
    }
  }
  for (const [call, timeline] of tree.shown) {
    for (const child of tree.children.get(call)?.slice(0, MAX_CHILDREN) ?? []) {
      if (tree.shown.size < MAX_CALLS) tree.shown.set(child, timeline);
    }
  }
  return tree;
}

function branch(view: View, tree: Tree, parent: Call | undefined): Html[] {
  const isRoot = (call: Call): boolean => !call.parent || !tree.shown.has(call.parent);
  const all = parent ? (tree.children.get(parent) ?? []) : [...tree.shown.keys()].filter(isRoot);
  const items = all.flatMap((call) => {
    const timeline = tree.shown.get(call);
    if (!timeline) return [];
    const shown = view.call(timeline, call, 50, 4);
    const row = markup`<a href="#${shown.id}">${shown.function}</a>${signature(shown)}`;
    if (!tree.children.has(call)) return markup`<li class="leaf">${row}</li>`;
    return markup`<li><details ${tree.open.has(call) && 'open'}><summary>${row}</summary><ul>${branch(view, tree, call)}</ul></details></li>`;
  });
  const more = all.length - items.length;
  return more > 0 ? [...items, markup`<li class="leaf note">${more} more, not on this page</li>`] : items;
}

function signature(call: ShownCall): Html {
  return markup`(${pairsOf(call.args)})<span class="${call.exception === undefined ? 'value' : 'raised'}">${resultOf(call)}</span>`;
}

function stepItem(step: ShownHop, label: string | undefined): Html {
  const { callId, function: name, file, line, code, values, value } = step;
  const place = `${name} ${file}:${line}`;
  return markup`<li><b>${label}</b> <span class="value">${value}</span> ${callId ? markup`<a href="#${callId}-${line}">${place}</a>` : file && place}
${hopNotes(step).map((note) => markup` <span class="note">(${note})</span>`)}<code>${code}</code><span class="value">${pairsOf(values)}</span></li>`;
}

function callPanel(
  view: View,
  timeline: Timeline,
  call: Call,
  page: { tree: Tree; first?: string; source: string[] },
): Html {
  const shown = showCall(view, timeline, call, {});
  const { id, lines, callers, nextStart, gap } = shown;
  const isOnPage = (other: string): boolean =>
    /^c\d+$/.test(other) && page.tree.shown.has(view.recording.findCall(other).call);
  const link = (other: string, label = other): Html =>
    isOnPage(other) ? markup`<a href="#${other}">${label}</a> ` : markup`${label} `;
  const ran = new Set(timeline.stepsOf(call).map((step) => timeline.lineAt(step)));
  const { line: from, endLine } = call.fn;
  const numbers = Array.from({ length: endLine - from + 1 }, (_, offset) => from + offset);
  // Of a long function or a whole file, only what ran.
  const rows = (numbers.length > MAX_SOURCE_LINES ? numbers.filter((number) => ran.has(number)) : numbers).map(
    (number) => {
      const passes = lines
        .filter(({ line }) => line === number)
        .map(({ values, changed, calls = [], folded }) => {
          const read = Object.fromEntries(
            Object.entries(values ?? {}).filter(([name]) => !changed || !(name in changed)),
          );
          return markup`<div>${folded?.replace(/;.*/, '')}${pairsOf(read)} ${changed && markup`<b>${pairsOf(changed)}</b>`} ${calls.map((each) => link(each))}</div>`;
        });
      const code = clip((page.source[number - 1] ?? '').trimEnd(), 300);
      return markup`<tr id="${id}-${number}" class="${ran.has(number) || number === from ? 'ran' : 'note'}"><th scope="row">${number}</th><td class="code">${code}</td><td class="value">${passes}</td></tr>`;
    },
  );
  const [caller] = callers;
  const isFirst = id === page.first;
  return markup`<section id="${id}" class="${isFirst && 'first'}" tabindex="-1" aria-label="Call ${id}">
<h2>${shown.function} <span class="note">${id}, ${shown.file}</span></h2>
<p class="call">${shown.function}${signature(shown)}</p>
${caller && markup`<p>Called by ${link(caller.id, caller.function)}<span class="note">${caller.file}:${caller.line}</span></p>`}
<table><thead><tr><th>Line</th><th>Source</th><th>What each pass read, and in bold what it left</th></tr></thead>${rows}</table>
${nextStart !== undefined && markup`<p class="note">Later passes: debugmcp query --call ${id} --start ${nextStart}</p>`}
${gap && markup`<p class="note">${gap}</p>`}
</section>`;
}
