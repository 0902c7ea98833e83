import { DebugError, type ExpressionRules } from 'debugmcp-plugin-api';
import { brief } from '../../common/text.ts';
import { assess, RISKS, type Assessment, type Risk } from './risk.ts';

/** Text that the agent wants run. */
export interface Code {
  /** What it is for, such as "condition". */
  use: string;
  text: string | undefined;
  /** Its risk by its use alone. */
  atLeast?: Assessment;
}

/** Puts a question to the user. Anything but their yes is a denial. */
export type Ask = (question: string) => Promise<'once' | 'session' | 'deny' | 'unable'>;

const ASKS_FROM: Record<string, Risk> = { strict: 'low', moderate: 'medium', permissive: 'high' };

/** Asks the user one question about all of a call's risky code, and remembers what they allowed for a session. */
export class Approvals {
  readonly #allowed = new WeakMap<object, Set<string>>();

  async require(
    code: Code[],
    scope: { session: object; level: string; rules: (ExpressionRules | undefined)[]; ask: Ask },
  ): Promise<void> {
    const threshold = ASKS_FROM[scope.level];
    if (!threshold) return;
    const forSession = this.#allowed.get(scope.session) ?? new Set<string>();
    this.#allowed.set(scope.session, forSession);
    const risky = new Map<string, Code & Assessment & { text: string }>();
    for (const { use, text, atLeast } of code) {
      if (!text) continue;
      const views = [
        ...(scope.rules.length > 0 ? scope.rules : [undefined]).map((rules) => assess(text, rules)),
        ...(atLeast ? [atLeast] : []),
      ];
      const { risk, why } = views.reduce((worst, view) =>
        RISKS.indexOf(view.risk) > RISKS.indexOf(worst.risk) ? view : worst,
      );
      const key = `${risk} ${text}`;
      if (RISKS.indexOf(risk) >= RISKS.indexOf(threshold) && !forSession.has(key))
        risky.set(key, { use, text, risk, why });
    }
    const [first] = risky.values();
    if (!first) return;

    // Quoted, so that the text cannot pass for a part of the question.
    const questions = [...risky.values()].map(
      ({ use, text, risk, why }) =>
        `Let the agent run this ${use}? Risk: ${risk}, as ${why}.\n\n${JSON.stringify(text)}`,
    );
    const answer = await scope.ask(questions.join('\n\n'));
    if (answer === 'session') for (const key of risky.keys()) forSession.add(key);
    if (answer === 'once' || answer === 'session') return;
    const what = `The ${first.use} ${JSON.stringify(brief(first.text))} needs approval (${first.risk} risk: ${first.why})`;
    const why = answer === 'deny' ? 'The user did not allow it' : 'This client cannot ask the user';
    throw new DebugError('denied', `${what}. ${why}, so nothing ran`, 'Read variables instead, or talk to the user.');
  }
}
