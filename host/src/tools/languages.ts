import { closedObject, flag, group, integer, list, programData, text } from '../common/fields.ts';
import { clip } from '../common/text.ts';
import { checkAvailability, type Availability } from '../plugins/availability.ts';
import { warning } from './replies/fields.ts';
import { defineTool } from './tool.ts';

const mode = group({ supported: flag(), available: flag(), reason: programData() });

export const listSupportedLanguages = defineTool({
  name: 'list_supported_languages',
  description: 'List the languages, whether each can launch and attach here, and what is missing if not.',
  effect: 'reads',
  arguments: {},
  reply: {
    installed: list(text()),
    count: integer(),
    languages: list(closedObject({ id: text(), displayName: text() })),
    available: list(
      closedObject({
        language: text(),
        package: text(),
        version: text(),
        installed: flag(),
        modes: group({ launch: mode, attach: mode }),
      }),
    ),
    warning,
  },
  prepare: (_args, call) => ({
    async run() {
      const catalog = await call.catalog();
      const usable = await Promise.all(
        catalog.usable.map(async (plugin) => {
          const { launch, attach } = await checkAvailability(catalog, plugin);
          const { manifest, name, version } = plugin;
          return {
            language: manifest.language,
            package: name,
            version,
            installed: true,
            modes: { launch: show(launch), attach: show(attach) },
          };
        }),
      );
      const refused = catalog.refused.map(({ manifest, name, version, refusal }) => {
        const off = { supported: false, available: false };
        const modes = { launch: { ...off, reason: refusal }, attach: off };
        return { language: manifest?.language, package: name, version: version || undefined, installed: false, modes };
      });
      const languages = catalog.usable.map(({ manifest: { language, displayName } }) => ({
        id: language,
        displayName: displayName ?? language,
      }));
      const installed = languages.map(({ id }) => id);
      const available = [...usable, ...refused];
      return { installed, count: installed.length, languages, available, warning: catalog.waitingForTrust };
    },
  }),
});

function show({ supported, available, reason }: Availability): Availability {
  return { supported, available, reason: reason && clip(reason, 400) };
}
