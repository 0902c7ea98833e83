import { readFileSync } from 'node:fs';
import { applyEdits, createScanner, findNodeAtLocation, modify, parseTree, type Node } from 'jsonc-parser';
import { writeAtomically } from '../common/files.ts';
import { settingsText } from './parse.ts';

/** Sets one entry of a data file's `plugins` list, or deletes it. Comments stay. */
export async function editPluginList(file: string, index: number, entry: string | undefined): Promise<void> {
  const edit = /\.ya?ml$/.test(file) ? editYaml : editJson;
  const text = settingsText(readFileSync(file));
  if (text.includes('\uFFFD')) {
    throw new Error(`${file} is not valid UTF-8, so an edit would damage it. Change its \`plugins\` list yourself.`);
  }
  await writeAtomically(file, await edit(text, index, entry));
}

export function editJson(text: string, index: number, entry: string | undefined): string {
  if (entry !== undefined) return applyEdits(text, modify(text, ['plugins', index], entry, {}));

  // `modify` can delete too, but it drops comments, and breaks a list that closes right after its last entry.
  const tree = parseTree(text, [], { allowTrailingComma: true });
  const entries = (tree && findNodeAtLocation(tree, ['plugins'])?.children) ?? [];
  const node = entries[index];
  if (!node) return text;
  const comma = commaAfter(text, node) ?? commaAfter(text, entries[index - 1]);
  const cuts = comma ? [node, { offset: comma, length: 1 }] : [node];
  return applyEdits(
    text,
    cuts.map(({ offset, length }) => ({ offset, length, content: '' })),
  );
}

function commaAfter(text: string, node: Node | undefined): number | undefined {
  if (!node) return undefined;
  const scanner = createScanner(text, true);
  scanner.setPosition(node.offset + node.length);
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

async function editYaml(text: string, index: number, entry: string | undefined): Promise<string> {
  const document = (await import('yaml')).parseDocument(text);
  if (entry === undefined) document.deleteIn(['plugins', index]);
  else document.setIn(['plugins', index], entry);
  return document.toString();
}
