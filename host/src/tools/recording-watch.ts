// find_origin, which runs the command again if that is what it takes. It is loaded on first use.
import { DebugError } from 'debugmcp-plugin-api';
import type { ValuesOf } from '../common/fields.ts';
import { brief } from '../common/text.ts';
import { isUnexplained } from '../recording/analysis/unseen.ts';
import { momentOf } from '../recording/answers/find-origin.ts';
import { pathAsRecorded } from '../recording/answers/search.ts';
import { explainWatch } from '../recording/answers/watched.ts';
import { languagesOf } from '../session/start-spec.ts';
import { planLaunch } from '../start/launch.ts';
import { record } from '../start/record.ts';
import { findOrigin, viewOf } from './recording-answers.ts';
import type { OriginArguments } from './recording-arguments.ts';
import type { originReply } from './replies/recording.ts';
import type { Call, Prepared } from './tool.ts';

export async function prepareOrigin(
  args: OriginArguments,
  call: Call,
): Promise<Prepared<ValuesOf<typeof originReply>>> {
  const { variable: asked, callId, rerun } = args;
  const { id, recording } = await call.recordings.get(args.recordingId);
  const recorded = await findOrigin({ ...args, recordingId: id }, call);
  const fromRecording = { run: () => recorded };
  if (!asked || !callId) {
    if (rerun)
      throw new DebugError('invalid_argument', 'Only a variable can be watched', 'Give `variable` with `callId`.');
    return fromRecording;
  }
  const located = recording.findCall(callId);
  const { timeline } = located;
  const variable = pathAsRecorded(timeline, asked);
  const { step, written } = momentOf(recording, located, variable, args.line);
  if (!(rerun ?? (written === undefined && isUnexplained(timeline, step, variable)))) return fromRecording;
  const pair = written ?? timeline.pairRead(step, variable);
  const storage = pair === undefined ? undefined : timeline.valueOf(pair).storage;
  if (pair === undefined || storage === undefined) {
    const cause = `The recorder cannot watch ${brief(variable)}, as it gave no place in memory for it`;
    throw new DebugError('unsupported', cause, 'Leave out `rerun`.');
  }

  const catalog = await call.catalog();
  const { launch, settings } = recording.run;
  const plan = await planLaunch(launch, { ...call, catalog });
  return {
    approval: { ...plan, languages: languagesOf(plan.spec) },
    async run() {
      const { recordings, progress, sessions } = call;
      const folder = await recordings.newFolder();
      try {
        const again = await record(plan.spec, {
          ...settings,
          launch,
          watch: { process: timeline.process.name, storage },
          folder: folder.path,
          catalog,
          progress,
          redactor: sessions.redactor,
          signal: AbortSignal.any([call.signal, recordings.signal]),
        });
        const watched = explainWatch(
          viewOf(recording, call, variable),
          { timeline, pair },
          viewOf(again, call, variable),
        );
        return { ...recorded, origin: watched.origin ?? recorded.origin, rerun: watched.rerun };
      } finally {
        await folder.discard();
      }
    },
  };
}
