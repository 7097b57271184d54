import { z } from 'zod';
import type { Workspace } from '#config/workspace';
import { stateMark } from '#features/anomalies/state';
import { samplesOf } from '../shifts/evidence.ts';
import { changesThePlan, impactOf } from '../shifts/impact.ts';
import { typesOf } from '../shifts/moves.ts';
import { baselineOf } from '../shifts/recovery.ts';
import { versionsOf } from '../versions/spans.ts';
import { pipelineCanTake } from '../versions/survey.ts';
import { tryVersion, type CanaryResult } from '#scanning/experiments/canary';
import { RUNS_REMOTELY, runsRemotely } from '#scanning/experiments/remote';
import { dropRun, dueRun, dueRuns, endRun, type DueRun } from './store.ts';
import { expose } from './exposure.store.ts';
import { storable } from '#db/storable';
import { previousScan } from '#features/scans/store';
import { readSurvey } from '../versions/surveys.store.ts';
import { sha256 } from '#util/digest';
import type { JobContext } from '#features/scheduling/context.job';
import { PRIORITY, type TaskKind } from '#features/scheduling/kind.task';
import { GIVEN_UP } from '#features/scheduling/retry';
import { UserError } from '#util/errors';

async function runOne(context: JobContext, workspace: Workspace, run: DueRun): Promise<void> {
  const { db } = context;
  const previous = await previousScan(db, workspace.id);
  const fromVersion = previous ? versionsOf(previous.snapshot.providers)[run.provider] : undefined;
  if (!previous || fromVersion === undefined || fromVersion === run.version) return dropRun(db, run.id);

  const { snapshot } = previous;
  const engine = `${snapshot.engine.name} ${snapshot.engine.version}`;
  const inputs = [
    snapshot.inputsDigest,
    stateMark(snapshot.state),
    Object.entries(versionsOf(snapshot.providers)),
    engine,
  ];
  const inputsDigest = sha256(JSON.stringify(inputs));
  if (inputsDigest === run.inputsDigest) return endRun(db, run.id);

  const { findings, ...proof }: CanaryResult = runsRemotely(workspace)
    ? { findings: [], cleared: 0, runs: [], obstacle: RUNS_REMOTELY }
    : storable(await tryVersion(workspace, context, previous, run));
  context.signal.throwIfAborted();
  const impact = proof.obstacle === null ? impactOf(findings) : null;
  const use = snapshot.providers.find(({ source }) => source === run.provider);
  if (
    impact &&
    changesThePlan(impact) &&
    pipelineCanTake(run.version, use, await readSurvey(db, workspace.id))
  ) {
    await expose(db, run.id, baselineOf(snapshot, findings));
  }
  return endRun(db, run.id, {
    fromVersion,
    inputsDigest: impact && inputsDigest,
    types: typesOf(snapshot),
    impact,
    evidence: { ...proof, oldVersion: fromVersion, engine, samples: samplesOf(findings) },
  });
}

/** Plans one workspace with a canary's version. Its data is the run's id. */
export const canaryTask: TaskKind<string> = {
  name: 'canary',
  data: z.string(),
  due: async ({ db }) =>
    (await dueRuns(db)).map(({ id, requested, ...place }) => ({
      ...{ ...place, kind: 'canary', key: `canary:${id}`, data: id },
      lane: 'background',
      priority: requested ? PRIORITY.routine : PRIORITY.spare,
    })),
  async run(context, { requests: [id = ''] }) {
    const run = await dueRun(context.db, id);
    if (!run) return;
    if (run.paused) return dropRun(context.db, run.id);
    const workspace = context.workspaces.get(run.workspaceId);
    if (!workspace)
      throw new UserError('A canary cannot run, because its workspace cannot be read from its source.');
    await runOne(context, workspace, run);
  },
  giveUp: (db, _, { requests: [id = ''] }) =>
    endRun(db, BigInt(id), {
      ...{ inputsDigest: null, impact: null },
      evidence: { runs: [], samples: [], oldVersion: '', engine: '', obstacle: GIVEN_UP },
    }),
};
