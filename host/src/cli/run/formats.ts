import { relative } from 'node:path';
import { fenced, inert, oneLine, paint } from '../terminal.ts';
import type { Format, Local, RunEvent, RunFrame } from './events.ts';

/** A page such as a job's summary has room for only so much of the program's output. */
const OUTPUT_IN_MARKDOWN = 20_000;

export const FORMATS: Record<string, () => Format> = {
  text: () => printText,
  markdown: markdownPrinter,
  json: () => (event) => console.log(JSON.stringify(event)),
};

function printText(event: RunEvent): void {
  if (event.event === 'output') {
    const stream = event.category === 'stderr' ? process.stderr : process.stdout;
    stream.write(stream.isTTY ? inert(event.text) : event.text);
  } else if (event.event === 'warning') console.log(paint('yellow', event.text));
  else if (event.event === 'exit') console.log(paint('dim', endingOf(event)));
  else {
    console.log(`\n${paint(event.event === 'stop' ? 'cyan' : 'red', titleOf(event))}`);
    for (const frame of event.frames) {
      console.log(paint('bold', oneLine(`  at ${placeOf(frame)}`)));
      for (const line of [...sourceOf(frame), ...(frame.locals ?? []).map(assignmentOf)])
        console.log(`    ${oneLine(line)}`);
    }
    if (event.event === 'post-mortem' && event.moreFrames) console.log(`  and ${event.moreFrames} more frames`);
    console.log();
  }
}

/** All that comes from the program goes inside fences, where Markdown and HTML mean nothing. */
function markdownPrinter(): Format {
  let output = '';
  return (event) => {
    if (event.event === 'output') output = (output + event.text).slice(-OUTPUT_IN_MARKDOWN);
    else if (event.event === 'warning') console.log(`**Warning**\n\n${fenced(event.text)}\n`);
    else if (event.event === 'exit') {
      if (output)
        console.log(`## Output${output.length < OUTPUT_IN_MARKDOWN ? '' : ' (its end)'}\n\n${fenced(output)}\n`);
      console.log(endingOf(event));
    } else {
      console.log(event.event === 'stop' ? `## ${titleOf(event)}\n` : `## Post-mortem\n\n${fenced(event.exception)}\n`);
      for (const frame of event.frames.filter(({ locals }) => locals)) {
        const lines = [placeOf(frame), '', ...sourceOf(frame), '', ...(frame.locals ?? []).map(assignmentOf)];
        console.log(`${fenced(lines.map(oneLine).join('\n'))}\n`);
      }
      if (event.frames.length > 1)
        console.log(`### Stack\n\n${fenced(event.frames.map((each) => oneLine(placeOf(each))).join('\n'))}\n`);
    }
  };
}

function titleOf(event: Extract<RunEvent, { frames: unknown }>): string {
  return event.event === 'stop' ? `Stop: ${event.reason}` : `Post-mortem: ${event.exception}`;
}

function endingOf({ exitCode, signal }: Extract<RunEvent, { event: 'exit' }>): string {
  return signal ? `The program was ended by ${signal}.` : `The program exited with code ${exitCode ?? 'unknown'}.`;
}

function placeOf({ name, file = '?', line }: RunFrame): string {
  const near = relative('.', file);
  return `${name} (${near.startsWith('..') ? file : near}:${line})`;
}

function sourceOf({ source = [], line: current }: RunFrame): string[] {
  return source.map(({ line, content }) => `${line === current ? '>' : ' '} ${String(line).padStart(4)} | ${content}`);
}

function assignmentOf({ name, value }: Local): string {
  return value === undefined ? name : `${name} = ${value}`;
}
