import { toJson, type Db } from './database.ts';

export interface NewAuditEntry {
  actor: string;
  /** `noun.verb`, such as `lock.release`. */
  action: string;
  subject: string;
  note?: string | null;
  detail?: object;
}

export async function recordAudit(db: Db, { detail = {}, ...entry }: NewAuditEntry): Promise<void> {
  await db.auditEntry.create({ data: { ...entry, detail: toJson(detail) } });
}
