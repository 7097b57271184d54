import { isDeepStrictEqual } from 'node:util';
import type { PinPatch } from '#contracts/impact';
import type { Page } from '#contracts/page';
import type { NewPin, Pin, PinChange, PinQuery, PinStatus } from '#contracts/pin';
import { judgePin, NOT_RETESTED, pinAlert, pinWarning, type Retest } from './pins.ts';
import { pinPatch } from '../versions/patch.ts';
import { orNotFound, ConflictError } from '#util/errors';
import { recordAudit } from '#features/audit/store';
import type { Database, Db } from '#db/database';
import type { Pin as Row } from '#db/generated/client';
import { announce } from '#db/live';
import { queueAlerts } from '#features/alerts/outbox.store';
import { pageOfTable, rowId } from '#db/paging';
import { nameMatcher } from '#util/globs';
import { asJson } from '#db/as-json';
import { checkedScope, futureTime, workspacesInScope } from '../scope.queries.ts';
import { pinTargets, setLookedUp } from '../versions/surveys.store.ts';
import { usersOf } from '../versions/store.ts';
import { storedRetest } from '../formats.store.ts';

function toPin(row: Row): Pin {
  return {
    ...asJson(row),
    status: row.status as PinStatus,
    overdue: row.removedAt === null && row.reviewAt <= new Date(),
    retests: (row.retests as unknown[]).map(storedRetest.read),
  };
}

export function listPins(db: Db, query: PinQuery): Promise<Page<Pin>> {
  return pageOfTable(db.pin, query, { where: { status: { in: query.status } } }, toPin);
}

export async function activePins(db: Db): Promise<Pin[]> {
  return (await db.pin.findMany({ where: { status: { in: ['needed', 'can-go'] } } })).map(toPin);
}

export function createPin(database: Database, wanted: NewPin, actor: string): Promise<Pin> {
  return database.$transaction(async (db) => {
    const { provider, members } = await checkedScope(db, wanted);
    const reviewAt = futureTime(wanted.reviewAt, 'The review date');
    const data = { ...wanted, provider, reviewAt, summary: NOT_RETESTED, createdBy: actor };
    const pin = toPin(await db.pin.create({ data }));
    await setLookedUp(
      db,
      members.map(({ id }) => id),
      null,
    );
    await recordAudit(
      db,
      { actor, action: 'pin.create', subject: `pin:${pin.id}`, detail: wanted },
      'providers',
    );
    return judged(db, pin);
  });
}

async function findPin(db: Db, id: string): Promise<Pin> {
  return toPin(orNotFound(await db.pin.findUnique({ where: { id: rowId(id) } }), 'pin', id));
}

async function updateActive(db: Db, id: string, data: Partial<Omit<Row, 'retests'>>): Promise<Pin> {
  if ((await findPin(db, id)).removedAt) throw new ConflictError('This pin is already removed.');
  const pin = toPin(await db.pin.update({ where: { id: rowId(id) }, data }));
  await announce(db, 'providers');
  return pin;
}

export function changePin(database: Database, id: string, change: PinChange, actor: string): Promise<Pin> {
  return database.$transaction(async (db) => {
    const reviewAt = change.reviewAt ? futureTime(change.reviewAt, 'The review date') : undefined;
    await recordAudit(db, { actor, action: 'pin.change', subject: `pin:${id}`, detail: change });
    return updateActive(db, id, { ...change, reviewAt });
  });
}

export function removePin(database: Database, id: string, note: string, actor: string): Promise<Pin> {
  return database.$transaction(async (db) => {
    await recordAudit(db, { actor, action: 'pin.remove', subject: `pin:${id}`, note });
    return updateActive(db, id, { status: 'removed', removedAt: new Date() });
  });
}

export async function patchOfPin(db: Db, id: string): Promise<PinPatch> {
  const pin = await findPin(db, id);
  const wanted = (await workspacesInScope(db, pin)).map((workspace) => ({
    id: workspace.id,
    version: pin.version,
  }));
  return pinPatch(pin.provider, await pinTargets(db, pin.provider, wanted));
}

/** What is known of the version that a pin keeps. */
async function recordOf(
  db: Db,
  { provider, version, workspaces }: Pin,
): Promise<{ known: boolean; harmful: boolean }> {
  const used = await db.versionSpan.findFirst({ where: { name: provider, version }, select: { id: true } });
  const tried = await db.$queryRaw<{ name: string; harmful: boolean }[]>`
    SELECT w.name, harmful FROM "Workspace" w JOIN (
      SELECT "workspaceId", harmful FROM "CanaryRun" r JOIN "Canary" c ON c.id = r."canaryId"
      WHERE provider = ${provider} AND version = ${version} AND r.status IN ('affected', 'unaffected')
      UNION ALL
      SELECT "workspaceId", true FROM "ProviderMove"
      WHERE provider = ${provider} AND "toVersion" = ${version} AND affected AND ("openFindings" > 0 OR recovery IS NOT NULL)
    ) results ON "workspaceId" = w.id`;
  const inScope = nameMatcher(workspaces);
  return {
    known: used !== null || tried.length > 0,
    harmful: tried.some(({ name, harmful }) => harmful && inScope(name)),
  };
}

/** Reads a pin's verdict from the canaries of the workspaces that it keeps back. */
async function judged(db: Db, pin: Pin): Promise<Pin> {
  const inScope = nameMatcher(pin.workspaces);
  const ids = (await usersOf(db, pin.provider))
    .filter(({ name, version }) => version === pin.version && inScope(name))
    .map(({ id }) => id);
  const retests = await db.$queryRaw<Retest[]>`
    SELECT c.id::text AS "canaryId", c.version, count(*) FILTER (WHERE r.status IN ('affected', 'unaffected'))::int AS planned,
           count(*) FILTER (WHERE r.status = 'failed')::int AS failed,
           count(*) FILTER (WHERE r.status = 'waiting')::int AS waiting, count(*) FILTER (WHERE r.harmful)::int AS harmed
    FROM "Canary" c JOIN "CanaryRun" r ON r."canaryId" = c.id
    WHERE c.provider = ${pin.provider} AND r."workspaceId" = ANY(${ids}) AND r."fromVersion" = ${pin.version}
    GROUP BY c.id`;
  const verdict = {
    ...judgePin(pin, retests, ids.length),
    warning: pinWarning(pin, await recordOf(db, pin)),
  };
  const now = { ...pin, ...verdict };
  if (isDeepStrictEqual(now, pin)) return pin;
  await db.pin.updateMany({
    where: { id: BigInt(pin.id), removedAt: null },
    data: { ...verdict, retests: verdict.retests.map(storedRetest.write) },
  });
  if (now.status === 'can-go' && pin.status === 'needed') await queueAlerts(db, [pinAlert(now, ids)]);
  await announce(db, 'providers');
  return now;
}

export async function judgePins(db: Db): Promise<void> {
  for (const pin of await activePins(db)) await judged(db, pin);
}
