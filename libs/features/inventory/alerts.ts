import { sumBy } from 'es-toolkit';
import type { Alert } from '#contracts/alert';
import { Severity } from '#contracts/finding';
import { dismissal } from '#features/alerts/notice';
import { sha256 } from '#util/digest';
import { counted } from '#util/wording';
import { GLOBAL, type Scope } from './objects.ts';
import { entryKey, type Change, type Entry } from './reconcile.ts';

const NEXT_STEP = 'Import it, delete it, or add a rule under inventory.ignore.';

const severityOf = (rank: number): Severity => Severity.options[rank] ?? 'medium';

/** What is attached to a managed object is told as a finding of its workspace, and a backlog in one digest. */
function isNews(entry: Entry | null): boolean {
  return entry !== null && entry.actionable && !entry.backlog && entry.workspaceId === null;
}

export function isInBacklog(entry: Entry | null): boolean {
  return entry !== null && entry.actionable && entry.backlog && entry.workspaceId === null;
}

function objectAlert(
  { account, region }: Scope,
  entry: Entry,
  transition: Alert['transition'],
  workspaceIds: string[],
): Alert {
  const { type, name, note, madeBy, objectId } = entry;
  return {
    kind: 'unmanaged',
    transition,
    subject: `unmanaged:${sha256(`${account} ${region} ${entryKey(entry)}`).slice(0, 20)}`,
    groupKey: `unmanaged:${account}`,
    severity: severityOf(entry.severityRank),
    workspaceIds,
    title: `Found in account ${account}, but in no Terraform state`,
    details: [
      [`${type} ${name}${region === GLOBAL ? '' : ` in ${region}`}.`, note, madeBy && `Made by ${madeBy}.`]
        .filter(Boolean)
        .join(' '),
    ],
    nextStep: NEXT_STEP,
    path: `/inventory?${new URLSearchParams({ search: objectId.slice(0, 600) }).toString()}`,
  };
}

/** `workspaceIds` use the account, and so decide the route. */
export function objectAlerts(scope: Scope, changes: Change[], workspaceIds: string[]): Alert[] {
  return changes.flatMap(({ before, after, unlisted }) => {
    if (after && isNews(after)) {
      if (!before || !isNews(before)) return objectAlert(scope, after, 'opened', workspaceIds);
      return after.severityRank > before.severityRank
        ? objectAlert(scope, after, 'worsened', workspaceIds)
        : [];
    }
    // An old object that is made dangerous is news too.
    if (
      before &&
      after &&
      isInBacklog(before) &&
      isInBacklog(after) &&
      after.severityRank > before.severityRank
    )
      return objectAlert(scope, after, 'opened', workspaceIds);
    if (!before?.actionable || before.workspaceId !== null || isInBacklog(after)) return [];
    const ended = objectAlert(scope, before, 'resolved', workspaceIds);
    const what = `${before.type} ${before.name}`;
    if (unlisted) return dismissal(ended, `${what} is no longer listed.`);
    if (after && after.status !== 'managed')
      return dismissal(ended, `${what}: ${after.note ?? 'it is expected now.'}`);
    return { ...ended, details: [`${what} ${after ? 'is in a state now' : 'is gone'}.`] };
  });
}

export function backlogAlert(
  account: string,
  parts: { type: string; count: number; severityRank: number }[],
  workspaceIds: string[],
): Alert {
  const total = sumBy(parts, ({ count }) => count);
  return {
    kind: 'unmanaged',
    transition: total > 0 ? 'opened' : 'resolved',
    subject: `backlog:${account}`,
    marks: parts.map(({ type }) => type),
    groupKey: 'unmanaged:backlog',
    severity: severityOf(parts[0]?.severityRank ?? 0),
    workspaceIds,
    title:
      total > 0
        ? `The first inventory of account ${account} found ${counted(total, 'object')} in no state`
        : `All that the first inventory of account ${account} found has been dealt with`,
    details: parts.map(({ type, count }) => `${count} ${type}`),
    nextStep:
      'The Inventory page lists them. Import, delete or ignore each. Objects that appear from now on get their own alerts.',
    path: `/inventory?${new URLSearchParams({ account, attached: 'false' }).toString()}`,
  };
}
