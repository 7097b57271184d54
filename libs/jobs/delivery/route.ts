import type { Channel } from '#config/sections/notifications';
import { firstNotice, updateNotice, type Notice } from '#fleet/alerts/notice';
import { hearsAlert } from '#fleet/alerts/route';
import { groupBy } from '#analysis/collections';
import { workspacesOf } from '#store/alert-facts';
import type { Db } from '#store/database';
import { noticesAbout, replaceNotices, takeOrphanedNotices } from '#store/notices';
import { queueAlerts, takeAlerts } from '#store/outbox';

const BATCH = 5000;

/** Turns a batch of the outbox into notices. Returns whether there may be more. */
export async function routeAlerts(transaction: Db, channels: Channel[], now: Date): Promise<boolean> {
  const alerts = await takeAlerts(transaction, BATCH);
  if (alerts.length === 0) return false;
  const workspaces = await workspacesOf(transaction, alerts);
  const bySubject = groupBy(alerts, ({ subject }) => subject);
  const before = await noticesAbout(transaction, [...bySubject.keys()]);
  const known = groupBy(before, ({ subject }) => subject);

  const after = [...bySubject].flatMap(([subject, history]) =>
    history.reduce<Notice[]>(
      (notices, alert) => {
        const owners = alert.workspaceIds.flatMap((id) => workspaces.get(id) ?? []);
        // Whoever heard the start hears the rest, whatever the routes say by then.
        const newListeners = channels.filter(
          ({ name, match }) =>
            hearsAlert(match, alert, owners) && !notices.some(({ channel }) => channel === name),
        );
        return [
          ...notices.flatMap((notice) => updateNotice(notice, alert, now) ?? []),
          ...newListeners.flatMap(({ name }) => firstNotice(name, alert, now) ?? []),
        ];
      },
      known.get(subject) ?? [],
    ),
  );
  await replaceNotices(transaction, before, after);
  return alerts.length === BATCH;
}

/** What a renamed or removed channel had yet to hear goes to the routes of today. */
export async function rerouteOrphans(transaction: Db, channels: Channel[]): Promise<void> {
  const orphans = await takeOrphanedNotices(
    transaction,
    channels.map(({ name }) => name),
  );
  const open = orphans.filter(({ news }) => news !== 'resolved');
  await queueAlerts(
    transaction,
    open.map(({ alert }) => ({ ...alert, transition: 'opened' })),
  );
}
