import { dismissal } from '#fleet/alerts/notice';
import { abandonedAlerts } from '#store/notices';
import { queueAlerts } from '#store/outbox';
import { deleteExpired } from '#store/retention';
import type { JobContext } from './context.ts';

export async function applyRetention({ db, config }: JobContext): Promise<void> {
  await deleteExpired(db, config.retention, new Date());
  const abandoned = await abandonedAlerts(db);
  await queueAlerts(
    db,
    abandoned.map((alert) => dismissal(alert, 'The workspace is no longer in the fleet.')),
  );
}
