import * as Type from 'typebox';
import { list, path, record, text, timeout } from '../common/fields.ts';
import { languagesOf } from '../session/start-spec.ts';
import { NAME } from '../start/arguments.ts';
import { planLaunch } from '../start/launch.ts';
import { originArguments, queryArguments } from './recording-arguments.ts';
import { originReply, queryReply, runReply } from './replies/recording.ts';
import { defineTool } from './tool.ts';

const RECORD_WAIT_MS = 60_000;
const patterns = (description: string): Type.TOptional<Type.TArray<Type.TString>> =>
  list(Type.String({ minLength: 1, ...NAME }), description, { maxItems: 100 });

export const recordRun = defineTool({
  name: 'record_run',
  description:
    'Start here: run a failing command with no pause. Gives the failure, where the wrong value came from, and the ' +
    'calls behind it with their values. Name the program as in start_debugging.',
  effect: 'changes',
  isOpenWorld: true,
  arguments: {
    command: text('A shell line'),
    scriptPath: path(),
    test: text(),
    configuration: text(),
    language: text(),
    args: list(Type.String()),
    cwd: path(),
    env: record<string>(undefined, { type: 'string' }),
    stdin: text(undefined, {}),
    adapterLaunchConfig: record(),
    include: patterns('Globs or packages to record more fully'),
    exclude: patterns('Not to record'),
    compareWith: text("A passing run's recordingId", NAME),
    timeout: timeout(RECORD_WAIT_MS, 'Then explain the hang'),
  },
  reply: runReply,
  async prepare({ include = [], exclude = [], compareWith, timeout: limit = RECORD_WAIT_MS, ...launch }, call) {
    const { recordings, sessions, progress } = call;
    if (compareWith) await recordings.get(compareWith);
    const catalog = await call.catalog();
    const plan = await planLaunch(launch, { ...call, catalog });
    return {
      approval: { ...plan, languages: languagesOf(plan.spec) },
      async run() {
        const [start, answers] = await Promise.all([import('../start/record.ts'), import('./recording-answers.ts')]);
        const folder = await recordings.newFolder();
        const signal = AbortSignal.any([call.signal, recordings.signal]);
        const options = {
          launch,
          include,
          exclude,
          timeout: limit,
          catalog,
          signal,
          progress,
          redactor: sessions.redactor,
        };
        try {
          const recording = await start.record(plan.spec, { ...options, folder: folder.path });
          const baseline = compareWith ? (await recordings.get(compareWith)).recording : undefined;
          const answer = answers.explain(recording, baseline, plan.warnings, call);
          return { recordingId: recordings.add(folder, recording), ...answer };
        } catch (error) {
          await folder.discard();
          throw error;
        }
      },
    };
  },
});

export const queryRecording = defineTool({
  name: 'query_recording',
  description: 'Ask about a recorded run. callId or function narrows a variable or line.',
  effect: 'reads',
  arguments: queryArguments,
  reply: queryReply,
  prepare: (args, call) => ({ run: async () => (await import('./recording-answers.ts')).query(args, call) }),
});

export const findOrigin = defineTool({
  name: 'find_origin',
  description:
    'Follow a recorded value back to its origin. Reruns the command to watch a native variable that no line explains.',
  effect: 'changes',
  isOpenWorld: true,
  arguments: originArguments,
  reply: originReply,
  prepare: async (args, call) => (await import('./recording-watch.ts')).prepareOrigin(args, call),
});
