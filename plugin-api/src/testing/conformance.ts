import { after, before, describe, it } from 'node:test';
import { Bench, manifestOf, type Checks } from './bench.ts';
import { attachChecks } from './checks/attach.ts';
import { breakpointChecks } from './checks/breakpoints.ts';
import { childChecks } from './checks/child.ts';
import { commandChecks, interactiveChecks } from './checks/command.ts';
import { executionChecks } from './checks/execution.ts';
import { faultChecks } from './checks/faults.ts';
import { lifecycleChecks } from './checks/lifecycle.ts';
import { lowLevelChecks } from './checks/low-level.ts';
import { previewChecks } from './checks/previews.ts';
import { recordingChecks } from './checks/recording.ts';
import { ruleChecks } from './checks/rules.ts';
import { truthChecks } from './checks/truth.ts';
import { valueChecks } from './checks/values.ts';
import type { Declaration, Setting } from './declaration.ts';

const CHECKS = {
  ...breakpointChecks,
  ...ruleChecks,
  ...executionChecks,
  ...valueChecks,
  ...truthChecks,
  ...lowLevelChecks,
  ...attachChecks,
  ...lifecycleChecks,
};
const CHECK_TIMEOUT_MS = 180_000;

/** Registers the kit's tests with `node:test`. They drive the real server, and the plugin's real engine. */
export function conformance(declaration: Declaration, setting: Setting = {}): void {
  register(
    'conformance',
    {
      ...CHECKS,
      ...(declaration.hasCommonPreviews && previewChecks),
      ...(declaration.child && childChecks),
      ...(declaration.command && commandChecks),
      ...(manifestOf(declaration).records && recordingChecks),
      ...(declaration.interactive && interactiveChecks),
    },
    declaration,
    setting,
  );
}

/** Registers tests that kill the server, the engine and the program at the worst moments, in a launch and each attach. */
export function faults(declaration: Declaration, setting: Setting = {}): void {
  register('faults', faultChecks(declaration), declaration, setting);
}

function register(name: string, checks: Checks, declaration: Declaration, setting: Setting): void {
  void describe(`${name}: ${setting.title ?? declaration.program}`, { skip: setting.skip }, () => {
    let bench: Bench | undefined;
    before(async () => {
      bench = await Bench.open(declaration, setting);
    });
    after(() => bench?.host.close());

    for (const [title, check] of Object.entries(checks)) {
      void it(title, { timeout: CHECK_TIMEOUT_MS }, async () => {
        if (!bench) throw new Error('The server did not start.');
        try {
          await check(bench);
        } finally {
          await bench.clear();
        }
      });
    }
  });
}
