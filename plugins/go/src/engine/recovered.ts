import { hex } from '../delve/api.ts';
import { readText, scopeOf, type Trap } from './failures.ts';

const SERVER = /^net\/http\.(serverHandler|initALPNRequest)\.ServeHTTP$|http2.*\.runHandler$/;
const MIDDLEWARE = /^net\/http\.|\.ServeHTTP$|[Rr]ecover/;
const HANDLER_CALL = 'net/http.HandlerFunc.ServeHTTP';
const DEPTH = 512;

/** A handler's panic that net/http, or a middleware, has recovered. The goroutine's frames are all still there. */
export const recoveredTrap: Trap = {
  functionName: 'runtime.recovery',
  filter: 'fatal',
  onlyWith: 'net/http.serverHandler.ServeHTTP',
  async onHit(thread, delve) {
    const scope = scopeOf(thread);
    const { Locations } = await delve.call('Stacktrace', { Id: thread.goroutineID, Depth: DEPTH });
    const names = (Locations ?? []).map((location) => location.function?.name ?? '');
    if (!names.some((name) => SERVER.test(name))) return undefined;

    // Where the function that recovered will go on. Go 1.21 has only `pc`.
    const panic = 'runtime.curg._panic';
    const address = (await readText(delve, scope, `${panic}.retpc`)) ?? (await readText(delve, scope, `${panic}.pc`));
    const found = await delve.call('FindLocation', { Scope: scope, Loc: `*${hex(address ?? 0)}` }).catch(() => {});
    const recoverer = found?.Locations?.[0]?.function?.name ?? '';
    if (!MIDDLEWARE.test(recoverer) && names[names.indexOf(recoverer) + 1] !== HANDLER_CALL) return undefined;
    const description = await readText(delve, scope, `${panic}.arg`);
    // That is how a handler hangs up on purpose.
    if (description?.includes('net/http: abort Handler')) return undefined;
    return { exceptionId: 'panic', description, breakMode: 'userUnhandled' };
  },
};
