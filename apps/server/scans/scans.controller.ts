import { Body, Controller, Param, Query } from '@nestjs/common';
import { pageOf, type Page } from '#contracts/page';
import { ScanAndWait, ScanDetail, ScanQuery, ScanSummary } from '#contracts/scan';
import { recordAudit } from '#features/audit/store';
import { scanAndWait } from '#features/events/wait.job';
import { listScans, readScan } from '#features/scans/queries';
import { workspaceIdOf } from '#features/workspaces/names.queries';
import { readWorkspace } from '#features/workspaces/queries';
import { ConflictError } from '#util/errors';
import { Actor, Route } from '../http/route.ts';
import { Runtime } from '../runtime/runtime.ts';

@Controller('api/v1/scans')
export class ScansController {
  constructor(private readonly runtime: Runtime) {}

  @Route('GET', '', 'viewer', { summary: 'List scans, newest first', returns: pageOf(ScanSummary) })
  list(@Query({ schema: ScanQuery }) query: ScanQuery): Promise<Page<ScanSummary>> {
    return listScans(this.runtime.db, query);
  }

  @Route('POST', '', 'operator', {
    summary: 'Scan a workspace now, and wait for the result',
    status: 200,
    returns: ScanDetail,
  })
  async scan(@Body({ schema: ScanAndWait }) body: ScanAndWait, @Actor() actor: string): Promise<ScanDetail> {
    const { db, stopping } = this.runtime;
    const { id, name, removedAt } = await readWorkspace(
      db,
      (await workspaceIdOf(db, body.workspace)) ?? body.workspace,
    );
    if (removedAt) throw new ConflictError(`${name} is no longer in the configuration.`);
    await recordAudit(db, {
      actor,
      action: 'workspace.scan',
      subject: name,
      detail: { full: body.full },
    });
    return scanAndWait(db, id, body, stopping.signal);
  }

  @Route('GET', ':id', 'viewer', { summary: 'Show a scan with its redacted log', returns: ScanDetail })
  read(@Param('id') id: string): Promise<ScanDetail> {
    return readScan(this.runtime.db, id);
  }
}
