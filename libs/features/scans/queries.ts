import type { Page } from '#contracts/page';
import { ScanSummary, type ScanDetail, type ScanQuery } from '#contracts/scan';
import { NotFoundError } from '#util/errors';
import type { Db } from '#db/database';
import type { Scan } from '#db/generated/client';
import { pageOfTable, rowId } from '#db/paging';
import { allOf, countRows, sql } from '#db/sql';
import { asJson } from '#db/as-json';

/** A large fleet has millions of scans, and counting them all would take ten times as long as the page. */
const MOST_COUNTED = 50_000;

const include = { workspace: { select: { name: true } } };

function toSummary(row: Omit<Scan, 'log'> & { workspace: { name: string } }): ScanSummary {
  const stateSerial = row.stateSerial === null ? null : Number(row.stateSerial);
  return ScanSummary.parse(asJson({ ...row, workspace: row.workspace.name, stateSerial }));
}

export async function listScans(db: Db, query: ScanQuery): Promise<Page<ScanSummary>> {
  const where = { workspaceId: query.workspaceId, status: { in: query.status } };
  const conditions = allOf([
    query.workspaceId && sql`"workspaceId" = ${query.workspaceId}`,
    query.status && sql`status = ANY(${query.status})`,
  ]);
  const most = query.workspaceId ? null : MOST_COUNTED;
  const page = await pageOfTable(db.scan, query, { where, include, omit: { log: true } }, toSummary, () =>
    countRows(db, sql`(SELECT FROM "Scan" WHERE ${conditions} LIMIT ${most}) counted`),
  );
  return page.total === most ? { ...page, totalIsMinimum: true } : page;
}

export async function readScan(db: Db, id: string): Promise<ScanDetail> {
  const row = await db.scan.findUnique({ where: { id: rowId(id) }, include });
  if (!row) throw new NotFoundError(`No scan has the id "${id}". Old scans are deleted after a while.`);
  return { ...toSummary(row), log: row.log };
}
