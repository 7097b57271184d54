import { deliverNow } from '#features/alerts/jobs';
import { attributeBriefly } from '#features/attribution/jobs';
import type { Progress } from '#features/inventory/list.job';
import { listInCommand } from '#features/inventory/list.task';
import { listObjects, listScopes, objectsInNoState, unreadStates } from '#features/inventory/queries';
import { counted } from '#util/wording';
import { printJson } from '../output.ts';
import { renderFound, renderInventory } from '../render-inventory.ts';
import { printable } from '../render-result.ts';
import { narrow, withFleet, type FleetContext } from '../with-fleet.ts';

const PROGRESS_EVERY_MS = 3000;
const WAIT_NOTICE_MS = 5000;

export interface InventoryFlags {
  workspace?: string[];
  find?: string;
  all: boolean;
  json: boolean;
}

function progressPrinter(): (progress: Progress) => void {
  let printedAt = Date.now();
  return ({ account, region, done, total }) => {
    if (done < total && Date.now() - printedAt < PROGRESS_EVERY_MS) return;
    printedAt = Date.now();
    console.error(printable(`[${done}/${total} lists] ${account} ${region}`));
  };
}

async function find({ db }: FleetContext, search: string, json: boolean): Promise<void> {
  const { items } = await listObjects(db, { search, limit: 1000 });
  if (json) printJson({ objects: items });
  else process.stdout.write(renderFound(items));
}

async function list(fleet: FleetContext, flags: InventoryFlags): Promise<void> {
  const { db, problems } = fleet;
  const { workspaces } = narrow(fleet, flags.workspace);
  console.error(`Reading ${counted(fleet.workspaces.size, 'state')}.`);
  const doubt = problems.length > 0 ? 'A source could not be read, and one of its states may hold it.' : null;
  const waiting = new Set([...workspaces.values()].map(({ account }) => account ?? ''));
  const notice = setTimeout(() => {
    if (waiting.size > 0)
      console.error(
        `Not begun yet: ${counted(waiting.size, 'account')}. Each waits for its states, its limit and any inventory of it that is running.`,
      );
  }, WAIT_NOTICE_MS);
  const outcome = await listInCommand(fleet, {
    workspaceIds: [...workspaces.keys()],
    doubt,
    onStart: (account) => waiting.delete(account),
    onProgress: progressPrinter(),
  }).finally(() => clearTimeout(notice));

  const visited = new Set(outcome.scopes.map(({ account, region }) => `${account} ${region}`));
  const objects = await objectsInNoState(db, outcome.scopes);
  const found = {
    scopes: (await listScopes(db)).filter(({ account, region }) => visited.has(`${account} ${region}`)),
    unmanaged: objects.filter(({ status }) => status !== 'unknown'),
    unknown: objects.filter(({ status }) => status === 'unknown'),
    unreadStates: (await unreadStates(db)).filter(({ workspaceId }) =>
      outcome.unreadable.includes(workspaceId),
    ),
  };
  if (flags.json) printJson({ ...found, problems });
  else process.stdout.write(renderInventory(found, flags.all));
  const failed = [problems, found.unknown, found.unreadStates, ...found.scopes.map((scope) => scope.failed)];
  if (failed.some(({ length }) => length > 0)) process.exitCode = 1;
  else process.exitCode = objects.some(({ actionable }) => actionable) ? 2 : 0;
  await attributeBriefly(fleet);
  await deliverNow(fleet);
}

export function runInventoryCommand(path: string, flags: InventoryFlags): Promise<void> {
  return withFleet(path, (fleet) =>
    flags.find === undefined ? list(fleet, flags) : find(fleet, flags.find, flags.json),
  );
}
