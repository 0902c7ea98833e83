/** What the agent may do and see. */
export interface Policy {
  redact: boolean;
  variableAccess: 'open' | 'explicit';
  expressionValidation: 'disabled' | 'permissive' | 'moderate' | 'strict';
  mode: 'full' | 'assisted';
  hideStepTools: boolean;
  /** Any host, when absent. */
  attachHosts?: string[];
}

/** Each setting's values, from the loosest to the tightest. */
export const LEVELS = {
  redact: [false, true],
  variableAccess: ['open', 'explicit'],
  expressionValidation: ['disabled', 'permissive', 'moderate', 'strict'],
  mode: ['full', 'assisted'],
  hideStepTools: [false, true],
} as const;

export const POLICY_KEYS: string[] = [...Object.keys(LEVELS), 'attachHosts'];

/** `requested` comes from a project that is not trusted, and counts only where it tightens. The rest is `refused`. */
export function resolvePolicy(
  chosen: Partial<Policy>,
  requested: Partial<Policy>,
): { policy: Policy; refused: string[] } {
  const refused: string[] = [];
  const choose = <Key extends keyof typeof LEVELS>(key: Key, fallback: Policy[Key]): Policy[Key] => {
    const [own, request] = [chosen[key] ?? fallback, requested[key]];
    const rank = (value: unknown): number => (LEVELS[key] as readonly unknown[]).indexOf(value);
    if (request !== undefined && rank(request) < rank(own)) refused.push(key);
    return (rank(request) > rank(own) ? request : own) as Policy[Key];
  };
  const mode = choose('mode', 'full');
  const policy: Policy = {
    mode,
    redact: choose('redact', true),
    variableAccess: choose('variableAccess', 'open'),
    expressionValidation: choose('expressionValidation', mode === 'assisted' ? 'moderate' : 'disabled'),
    hideStepTools: choose('hideStepTools', false),
    attachHosts:
      requested.attachHosts?.filter((host) => chosen.attachHosts?.includes(host) ?? true) ?? chosen.attachHosts,
  };
  return { policy, refused };
}
