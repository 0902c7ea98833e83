import { compileC, messageOf, type Context, type Environment, type EnvironmentHook } from 'debugmcp-plugin-api';
import { mergeEnvironments, variableKey } from './environment.ts';

type Entry = NonNullable<EnvironmentHook['prepend']>[number];

/**
 * A line such as `SEARCH_PATH=src tool` drops a plugin's entry. This library is loaded into every process, and puts the
 * entries back before `main`. It edits `environ` itself, since a shell defines a `setenv` that is not ready yet.
 */
const LIBRARY = String.raw`
#include <stdlib.h>
#include <string.h>
extern char **environ;

/* Without this, a sanitized program refuses to start behind any preloaded library. */
const char *__asan_default_options(void) { return "verify_asan_link_order=0"; }

static char **find(const char *name) {
  char **at = environ;
  size_t length = strlen(name);
  while (*at && (strncmp(*at, name, length) || (*at)[length] != '=')) at++;
  return at;
}

static void keep(const char *name, const char *separator, const char *value) {
  char **at = find(name);
  const char *old = *at ? *at + strlen(name) + 1 : "";
  if (strstr(old, value)) return;
  char *entry = malloc(strlen(name) + strlen(separator) + strlen(value) + strlen(old) + 2);
  if (!entry) return;
  strcat(strcat(strcat(strcat(strcpy(entry, name), "="), value), *old ? separator : ""), old);
  if (!*at) {
    size_t count = at - environ;
    char **longer = calloc(count + 2, sizeof *longer);
    if (!longer) return;
    environ = memcpy(longer, environ, count * sizeof *longer);
    at = environ + count;
  }
  *at = entry;
}

__attribute__((constructor)) static void restore(void) {
  const char *list = environ ? *find("DEBUGMCP_KEEP") : NULL;
  char *rest = list ? strdup(strchr(list, '=') + 1) : NULL;
  while (rest) {
    char *name = strsep(&rest, "\037"), *separator = strsep(&rest, "\037"), *value = strsep(&rest, "\037");
    if (value) keep(name, separator, value);
  }
}
`;

/** A command's environment with every plugin's hook in it. */
export async function withHooks(env: Environment, hooks: EnvironmentHook[], context: Context): Promise<Environment> {
  const entries = hooks.flatMap(({ prepend = [] }) => prepend);
  const hooked = mergeEnvironments(env, ...hooks.map(({ set }) => set));
  const library = entries.length > 0 ? await buildLibrary(context) : undefined;
  // A search path that a tool has put together on purpose stays as it is.
  const kept = entries.filter(({ name }) => name !== 'PATH');
  if (library) {
    hooked.DEBUGMCP_KEEP = kept.flatMap(({ name, separator, value }) => [name, separator, value]).join('\x1f');
    entries.push({ name: 'LD_PRELOAD', separator: ':', value: library });
  }
  for (const entry of entries) prepend(hooked, entry);
  return hooked;
}

function prepend(env: Environment, { name, separator, value }: Entry): void {
  const key = variableKey(name);
  env[key] = env[key] ? `${value}${separator}${env[key]}` : value;
}

/** Nothing where it cannot be had. The hooks then last until a command replaces their variables. */
async function buildLibrary(context: Context): Promise<string | undefined> {
  return compileC({ name: 'keep', text: LIBRARY, flags: ['-O1'] }, context).catch((error: unknown) => {
    context.log(messageOf(error));
    return undefined;
  });
}
