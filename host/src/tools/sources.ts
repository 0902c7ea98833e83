import { DebugError } from 'debugmcp-plugin-api';
import { sizeOf } from '../common/json.ts';
import { flag, FROM_ONE, FROM_ZERO, integer, list, path, text } from '../common/fields.ts';
import { resolvePath } from '../session/sources/paths.ts';
import { editWarning, linesOf, loadedSources } from '../session/sources/running-source.ts';
import { excerpt, requireLine } from '../session/sources/source-file.ts';
import { fit, nextStart, roomBeside } from './replies/budget.ts';
import * as shared from './replies/fields.ts';
import { defineSessionTool } from './tool.ts';

const SOURCE_PAGE = 100;
const KIND_ORDER = ['user', 'library', 'internal'];

export const getSourceContext = defineSessionTool({
  name: 'get_source_context',
  description: 'Source lines around a place, by default the current stop.',
  effect: 'reads',
  order: 'at stop',
  arguments: { file: path(), line: integer(undefined, FROM_ONE), linesContext: integer('On each side (5)', FROM_ZERO) },
  reply: {
    file: path(),
    line: integer(),
    ...shared.excerpt,
    contextLines: integer(),
    truncation: shared.truncation,
    warning: shared.warning,
  },
  async run(session, args) {
    const here = args.file && args.line ? undefined : (await session.stop?.location())?.raw;
    const stopFile = here?.source?.path;
    const file = args.file ? resolvePath(args.file, session.addressScope.bases) : stopFile;
    const line = args.line ?? (file === stopFile ? here?.line : 1);
    if (!file || !line) {
      throw new DebugError('invalid_argument', 'The program is not paused in a source file', 'Give `file` and `line`.');
    }
    const lines = await linesOf(session, file);
    requireLine(file, lines, line);

    const warning = editWarning(session, file);
    const wanted = Math.min(args.linesContext ?? 5, lines.length);
    const room = roomBeside({ file, warning });
    let contextLines = Math.min(wanted, 200);
    while (contextLines > 0 && sizeOf(excerpt(lines, line, contextLines, session.redactor)) > room) contextLines--;
    const truncation = contextLines < wanted ? 'No more lines fit. Call again with another `line`.' : undefined;
    return { file, line, ...excerpt(lines, line, contextLines, session.redactor), contextLines, truncation, warning };
  },
});

export const listSources = defineSessionTool({
  name: 'list_sources',
  description: "The source files that the program has loaded: the user's own, or all that match filter.",
  effect: 'reads',
  order: 'in order',
  arguments: {
    filter: text('Part of a path'),
    includeInternals: flag("Also libraries and the runtime's own"),
    start: integer(undefined, FROM_ZERO),
  },
  reply: { sources: list(path()), total: integer(), hidden: integer(), nextStart: integer() },
  async run(session, { filter, includeInternals, start = 0 }) {
    const loaded = (await loadedSources(session))
      .map(({ file, kind }) => ({ file, rank: KIND_ORDER.indexOf(kind) }))
      .filter(({ file }) => file.toLowerCase().includes(filter?.toLowerCase() ?? ''));
    const lastRank = KIND_ORDER.indexOf(includeInternals ? 'internal' : filter ? 'library' : 'user');
    const visible = loaded.filter(({ rank }) => rank <= lastRank).sort((a, b) => a.rank - b.rank);
    const sources = fit(
      visible.slice(start, start + SOURCE_PAGE).map(({ file }) => file),
      roomBeside({}),
    );
    const hidden = loaded.length - visible.length;
    return { sources, total: visible.length, hidden, nextStart: nextStart(start, sources.length, visible.length) };
  },
});
