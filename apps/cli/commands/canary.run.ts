import { CanaryRequest, type CanaryRun } from '#contracts/canary';
import { providerLabel } from '#fleet/names';
import { describeImpact } from '#fleet/shifts/impact';
import { evaluate } from '#jobs/evaluate';
import { sweep } from '#jobs/sweep';
import { lookUpVersions } from '#jobs/versions/look-up';
import { runCanaries } from '#jobs/versions/run-canaries';
import { requestCanary } from '#store/canaries';
import { canaryFor, canaryPatch, canaryReproduction } from '#store/canary-queries';
import { checkedScope } from '#store/scope';
import { UserError } from '#system/errors';
import { checked, operatorName, withDatabase } from '../operator.ts';
import { printJson } from '../output.ts';
import { exposureLines, printPatch, printReproduction } from '../print-response.ts';
import { printable } from '../render-result.ts';
import { section } from '../render-sweep.ts';
import type { ResponseFlags } from '../fleet-options.ts';
import { narrow, withFleet, type FleetContext } from '../with-fleet.ts';

export interface CanaryFlags extends ResponseFlags {
  workspace?: string[];
  provider?: string;
  to?: string;
}

async function queue(
  context: FleetContext,
  request: CanaryRequest | null,
): Promise<{ ids: string[]; problems: string[] }> {
  if (!request) return lookUpVersions(context, { now: true });
  const { members } = await checkedScope(context.db, request);
  const workspaces = members.filter(({ id }) => context.workspaces.has(id)).map(({ name }) => name);
  if (workspaces.length === 0) throw new UserError(`None of these workspaces uses ${request.provider}.`);
  const { id } = await requestCanary(context.db, { ...request, workspaces }, operatorName());
  return { ids: [id], problems: [] };
}

const describeRun = ({ workspace, status, why }: CanaryRun): string => `${workspace.name}: ${status}. ${why}`;

async function tryVersions(
  context: FleetContext,
  request: CanaryRequest | null,
  json: boolean,
): Promise<void> {
  // A canary is compared with the last scan, which must be of today's code.
  const results = await sweep(context, { databaseUrl: context.databaseUrl, full: false, onResult: () => {} });
  const unknown = results
    .filter(({ status }) => status === 'unknown')
    .map(({ name, message }) => `${name}: ${message}`);
  for (const problem of unknown) console.error(`driftline: ${printable(problem)}`);
  const { ids, problems } = await queue(context, request);
  for (const problem of problems) console.error(`driftline: ${printable(problem)}`);
  await runCanaries(context, ({ name }, { provider, version }) =>
    console.error(`${printable(name)}: ${providerLabel(provider)} ${version}`),
  );
  await evaluate(context);

  const canaries = await Promise.all(
    ids.map((id) => canaryFor(context.db, id, [...context.workspaces.keys()])),
  );
  const allProblems = [...context.problems, ...unknown, ...problems];
  if (json) printJson({ canaries, problems: allProblems });
  else if (canaries.length + allProblems.length === 0) console.log('No constraint admits a newer version.');
  else {
    for (const { id, title, impact, runs, exposures } of canaries) {
      const lines = [...describeImpact(impact), ...runs.map(describeRun), ...exposureLines(exposures)];
      const next = impact.roots > 0 ? [`Next: driftline canary --patch ${id}, or --reproduction ${id}`] : [];
      process.stdout.write(section(`Canary ${id}:`, title, [...lines, ...next]));
    }
  }
  const doubtful =
    allProblems.length > 0 || canaries.some(({ counts }) => counts.failed + counts.waiting > 0);
  process.exitCode = canaries.some(({ status }) => status === 'harmful') ? 2 : Number(doubtful);
}

export async function runCanary(path: string, flags: CanaryFlags): Promise<void> {
  const { patch, reproduction, provider, to: version } = flags;
  if (patch) return printPatch(await withDatabase((db) => canaryPatch(db, patch)), flags);
  if (reproduction)
    return printReproduction(await withDatabase((db) => canaryReproduction(db, reproduction)), flags);
  if ((provider === undefined) !== (version === undefined)) {
    throw new UserError('Give --provider and --to together, as in --provider aws --to 5.84.0.');
  }
  const request = provider === undefined ? null : checked(CanaryRequest, { provider, version });
  return withFleet(path, (fleet) => tryVersions(narrow(fleet, flags.workspace), request, flags.json));
}
