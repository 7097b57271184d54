import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { FixResult, PullRequest } from '#contracts/fix';
import type { Workspace } from '#config/workspace';
import { deliver, openDelivery, withContents, type Delivery } from '#features/fixes/deliver.job';
import { openProver, withLeases } from '#features/fixes/prepare.job';
import { NOTHING, objectNamed, type Selection } from '#features/fixes/selection';
import { describeProof } from '#features/fixes/words';
import { blockAddress } from '#formats/address';
import type { FixOptions, ProvenFix } from '#scanning/fixes/repository';
import { UserError } from '#util/errors';
import { listed } from '#util/wording';
import { operatorName } from '../operator.ts';
import { printJson } from '../output.ts';
import { printable } from '../render-result.ts';
import { narrow, withFleet, type FleetContext } from '../with-fleet.ts';

export interface FixFlags {
  workspace?: string[];
  address?: string[];
  except?: string[];
  acceptExposures: boolean;
  ignore: boolean;
  write: boolean;
  pr: boolean;
  json: boolean;
}

/** A line break at the start sets a section apart. Any other is a user's text. */
function tell(line: string): void {
  console.error(line.startsWith('\n') ? `\n${printable(line.slice(1))}` : printable(line));
}

function report({ fixed, leftOut, proof }: FixResult): void {
  if (fixed.length > 0) tell('\nProven:');
  for (const { workspace, address, description, exposure } of fixed)
    tell(`  ${workspace} ${address}: ${description}${exposure ? ' This accepts an exposure.' : ''}`);
  if (proof.length > 0) tell('\nPlanned with the patch:');
  for (const one of proof) tell(`  ${one.workspace}: ${describeProof(one)}`);
  if (leftOut.length > 0) tell('\nLeft out:');
  for (const { workspace, address, reason } of leftOut) tell(`  ${workspace} ${address}: ${reason}`);
}

/** All files or none: a file that was saved during the plans is no longer what was proven. */
function write(fixes: ProvenFix[]): void {
  const files = fixes.flatMap(({ top, changes }) =>
    changes.map((change) => ({ ...change, file: path.join(top, change.name) })),
  );
  const moved = files.find(
    ({ file, before }) => (existsSync(file) ? readFileSync(file, 'utf8') : null) !== before,
  );
  if (moved)
    throw new UserError(
      `${moved.name} changed while the patch was being proven. Nothing was written. Run it again.`,
    );
  for (const { file, after } of files) writeFileSync(file, after);
  if (files.length > 0)
    tell(
      `\nWrote ${listed(
        files.map(({ name }) => name),
        10,
      )}.`,
    );
}

function onPlan({ name }: Workspace, isPatched: boolean): void {
  tell(`${name}: planning ${isPatched ? 'with the patch' : 'the code as it is'}`);
}

function selectionOf({ address: addresses = [], except, acceptExposures, ignore }: FixFlags): Selection {
  return {
    chosen: [],
    addresses,
    except,
    ignore,
    rest: addresses.length > 0 ? null : { acceptExposure: acceptExposures, ignore },
  };
}

type Delivered = ProvenFix & { pullRequest?: PullRequest | null };

/** Each request must stand alone, so each workspace has a patch and a proof of its own. */
async function openRequests(
  fleet: FleetContext,
  targets: Workspace[],
  selection: Selection,
  limit: FixOptions['limit'],
): Promise<Delivered[]> {
  const deliveries = new Map<Workspace, Delivery>();
  for (const workspace of targets) deliveries.set(workspace, await openDelivery(fleet, workspace));
  const selectionIn = (workspace: Workspace): Selection => {
    const delivery = deliveries.get(workspace);
    return delivery ? withContents(delivery, selection) : NOTHING;
  };
  const prover = await openProver(fleet, selectionIn, { onPlan, limit });
  const fixes: Delivered[] = [];
  for (const [workspace, delivery] of deliveries) {
    for (const fix of await prover.prove([workspace])) {
      const pullRequest = await deliver(fleet, delivery, fix, operatorName(), {
        isWhole: selection.rest !== null,
      }).catch((error: unknown) => {
        if (!(error instanceof UserError)) throw error;
        fix.problems.push(`${workspace.name}: ${error.message}`);
        return null;
      });
      if (pullRequest) tell(`${workspace.name}: ${pullRequest.url} is ${pullRequest.state}`);
      fixes.push({ ...fix, pullRequest });
    }
  }
  return fixes;
}

function problemsOf(fixes: ProvenFix[], named: string[]): string[] {
  const problems = fixes.flatMap((fix) => fix.problems);
  const met = fixes
    .flatMap(({ result }) => [...result.fixed, ...result.leftOut])
    .flatMap(({ address }) => [address, blockAddress(address)]);
  if (problems.length > 0) return problems;
  return named
    .filter((address) => !met.includes(address))
    .map((address) => `Nothing is open at ${address}. "driftline scan" lists the addresses.`);
}

export async function runFix(target: string, flags: FixFlags): Promise<void> {
  if (flags.write && flags.pr) throw new UserError('Give either --write or --pr.');
  await withFleet(target, async (fleet) => {
    const targets = [...narrow(fleet, flags.workspace).workspaces.values()];
    const fetched = targets.find(({ source }) => source.kind === 'git');
    if (flags.write && fetched)
      throw new UserError(
        `--write changes local folders only, and ${fetched.name} is fetched with git. Use --pr, or git apply in a clone.`,
      );
    const selection = selectionOf(flags);
    if (targets.length > 1 && selection.addresses.some(objectNamed))
      throw new UserError('Choose the one workspace that is to adopt the object, with --workspace.');
    const fixes = await withLeases(fleet, async (limit): Promise<Delivered[]> => {
      if (flags.pr) return openRequests(fleet, targets, selection, limit);
      const selectionIn = (workspace: Workspace): Selection =>
        targets.includes(workspace) ? selection : NOTHING;
      return (await openProver(fleet, selectionIn, { onPlan, limit })).prove(targets);
    });
    const results = fixes.map(({ result, pullRequest }) => ({ ...result, pullRequest }));
    const problems = problemsOf(fixes, selection.addresses);
    for (const result of results) report(result);
    if (problems.length === 0 && results.every(({ fixed, leftOut }) => fixed.length + leftOut.length === 0))
      tell('There is no drift to fix.');
    for (const problem of problems) tell(`driftline: ${problem}`);

    const patched = results.filter(({ patch }) => patch !== '');
    if (flags.write) write(fixes);
    if (flags.json) printJson({ fixes: results, problems: [...fleet.problems, ...problems] });
    else if (patched.length < 2 || flags.pr) process.stdout.write(patched.map(({ patch }) => patch).join(''));
    else if (!flags.write)
      throw new UserError(
        `There are patches for ${listed(patched.map(({ source }) => source))}. Choose one repository's workspaces with --workspace, or use --json.`,
      );
    const isPartial = results.some(({ leftOut }) => leftOut.length > 0);
    process.exitCode = fleet.problems.length + problems.length > 0 ? 1 : Number(isPartial) * 2;
  });
}
