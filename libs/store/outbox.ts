import type { Alert } from '#contracts/alert';
import { toJson, type Db } from './database.ts';

/** Call in the transaction that stores the alerts' subjects, so that neither exists without the other. */
export async function queueAlerts(db: Db, alerts: Alert[]): Promise<void> {
  if (alerts.length === 0) return;
  await db.outboxAlert.createMany({ data: alerts.map((alert) => ({ alert: toJson(alert) })) });
}
