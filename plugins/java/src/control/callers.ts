import type { Frame } from '../mirrors/frame.ts';

/** What has called the user's code, and would catch whatever comes out of it. */
export type CallerKind = 'test' | 'server' | 'launcher';

/** By the whole name of the method that makes the call. */
const CALLERS: [CallerKind, RegExp][] = [
  ['test', /^org\.junit\.runners\.(model\.FrameworkMethod\$1\.runReflectiveCall|BlockJUnit4ClassRunner\.createTest)$/],
  ['test', /^junit\.framework\.TestCase\.run(Test|Bare)$/],
  ['test', /^org\.junit\.platform\.commons\.util\.ReflectionUtils\.(invokeMethod|newInstance)$/],
  ['test', /^org\.junit\.jupiter\.engine\.descriptor\.DynamicTestTestDescriptor[.$]/],
  ['test', /^org\.testng\.internal\.(invokers\.)?MethodInvocationHelper\.invokeMethod$/],
  ['test', /^org\.apache\.maven\.surefire\.junit\.PojoTestSet\./],
  ['server', /^com\.sun\.net\.httpserver\.Filter\$Chain\.doFilter$/],
  ['server', /^(javax|jakarta)\.servlet\.http\.HttpServlet\.service$/],
  ['server', /^org\.apache\.catalina\.core\.ApplicationFilterChain\./],
  ['server', /^org\.eclipse\.jetty\.(server\.|.*servlet\.).*\.(handle|doHandle|doFilter|service)$/],
  ['server', /^org\.springframework\.web\.method\.support\.InvocableHandlerMethod\.doInvoke$/],
  ['launcher', /^com\.sun\.tools\.javac\.launcher\.(Main|SourceLauncher)\.execute$/],
  ['launcher', /^org\.(codehaus\.mojo\.exec\.\w*ExecJava|springframework\.boot\.loader\.)/],
];
const REFLECTION = /^((jdk\.internal|sun|java\.lang)\.reflect|java\.lang\.invoke)\./;

export interface Caller {
  kind: CallerKind;
  /** The index of the user's frame that it has called. */
  entry: number;
}

/** The innermost one. A test comes first, as it may call a servlet itself. */
export function findCaller(frames: Frame[], isOwn: boolean[]): Caller | undefined {
  const callers = frames.flatMap((_, entry) => {
    const outer = isOwn[entry] && frames.find((frame, index) => index > entry && !isGlue(frame));
    const name = outer ? `${outer.type.name}.${outer.method?.name}` : '';
    const [kind] = (name && CALLERS.find(([, pattern]) => pattern.test(name))) || [];
    return kind ? [{ kind, entry }] : [];
  });
  return callers.find(({ kind }) => kind === 'test') ?? callers[0];
}

function isGlue({ type, method }: Frame): boolean {
  return Boolean(method?.isGenerated) || REFLECTION.test(type.name);
}
