import { AuditEntry } from '#contracts/access';
import type { Db } from '#db/database';
import { storedJson } from '#db/stored-json';
import { announce } from '#db/live';
import type { Topic } from '#contracts/live';

export const storedAuditDetail = storedJson('audit entry', AuditEntry.shape.detail);

export interface NewAuditEntry {
  actor: string;
  /** `noun.verb`, such as `lock.release`. */
  action: string;
  subject: string;
  note?: string | null;
  detail?: object;
}

/** Also tells open pages of the entry, and of what the action `changed`. */
export async function recordAudit(
  db: Db,
  { detail = {}, ...entry }: NewAuditEntry,
  ...changed: Topic[]
): Promise<void> {
  await db.auditEntry.create({ data: { ...entry, detail: storedAuditDetail.write({ ...detail }) } });
  await announce(db, 'audit', ...changed);
}
