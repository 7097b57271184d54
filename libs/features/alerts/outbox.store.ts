import { Alert } from '#contracts/alert';
import type { Db } from '#db/database';
import { storedJson } from '#db/stored-json';
import { announce } from '#db/live';

export const storedAlert = storedJson('alert', Alert);

/** Call in the transaction that stores the alerts' subjects, so that neither exists without the other. */
export async function queueAlerts(db: Db, alerts: Alert[]): Promise<void> {
  if (alerts.length === 0) return;
  await db.$executeRaw`
    INSERT INTO "OutboxAlert" (alert) SELECT jsonb_array_elements(${JSON.stringify(alerts.map(storedAlert.write))}::jsonb)`;
  await announce(db, 'deliveries');
}

/** Removes and returns the oldest. Call in the transaction that stores what becomes of them. */
export async function takeAlerts(transaction: Db, limit: number): Promise<Alert[]> {
  const rows = await transaction.$queryRaw<{ alert: unknown }[]>`
    WITH taken AS (
      DELETE FROM "OutboxAlert" WHERE id IN (SELECT id FROM "OutboxAlert" ORDER BY id LIMIT ${limit})
      RETURNING id, alert)
    SELECT alert FROM taken ORDER BY id`;
  return rows.map(({ alert }) => storedAlert.read(alert));
}
