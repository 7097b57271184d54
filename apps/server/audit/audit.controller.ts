import { Controller, Query } from '@nestjs/common';
import { AuditEntry, AuditQuery } from '#contracts/access';
import { pageOf, type Page } from '#contracts/page';
import { listAudit } from '#features/audit/queries';
import { Route } from '../http/route.ts';
import { Runtime } from '../runtime/runtime.ts';

@Controller('api/v1/audit')
export class AuditController {
  constructor(private readonly runtime: Runtime) {}

  @Route('GET', '', 'viewer', { summary: 'List what people did, newest first', returns: pageOf(AuditEntry) })
  list(@Query({ schema: AuditQuery }) query: AuditQuery): Promise<Page<AuditEntry>> {
    return listAudit(this.runtime.db, query);
  }
}
