import { Body, Controller, Param, Query } from '@nestjs/common';
import { ApiBody } from '@nestjs/swagger';
import { pageOf, PageQuery, type Page } from '#contracts/page';
import {
  ScanNow,
  TimelineEntry,
  WorkspaceDetail,
  WorkspaceFacets,
  WorkspaceQuery,
  WorkspaceSummary,
} from '#contracts/workspace';
import { recordAudit } from '#features/audit/store';
import { listWorkspaces, readFacets, readTimeline, readWorkspace } from '#features/workspaces/queries';
import { listReportedWorkspaces } from '#features/reports/counted.job';
import { setPaused } from '#features/workspaces/store';
import { ConflictError } from '#util/errors';
import { requestScans } from '#features/scheduling/requests.store';
import { Actor, Route } from '../http/route.ts';
import { Runtime } from '../runtime/runtime.ts';
import { Schedules } from '../scheduler/schedules.ts';

@Controller('api/v1/workspaces')
export class WorkspacesController {
  constructor(
    private readonly runtime: Runtime,
    private readonly schedules: Schedules,
  ) {}

  @Route('GET', '', 'viewer', { summary: 'List workspaces', returns: pageOf(WorkspaceSummary) })
  list(@Query({ schema: WorkspaceQuery }) query: WorkspaceQuery): Promise<Page<WorkspaceSummary>> {
    if (query.report || query.counted || query.group)
      return listReportedWorkspaces(this.runtime, query, new Date());
    return listWorkspaces(this.runtime.db, query);
  }

  @Route('GET', 'facets', 'viewer', { summary: 'List the values to filter by', returns: WorkspaceFacets })
  facets(): Promise<WorkspaceFacets> {
    return readFacets(this.runtime.db);
  }

  @Route('GET', ':id', 'viewer', { summary: 'Show a workspace', returns: WorkspaceDetail })
  async read(@Param('id') id: string): Promise<WorkspaceDetail> {
    const workspace = await readWorkspace(this.runtime.db, id);
    if (workspace.nextScanAt || workspace.paused) return workspace;
    return { ...workspace, nextScanAt: (await this.schedules.nextScan(workspace))?.toISOString() ?? null };
  }

  @Route('GET', ':id/timeline', 'viewer', {
    summary: 'List its scans, commits, versions, state writes and locks, newest first',
    returns: pageOf(TimelineEntry),
  })
  async timeline(
    @Param('id') id: string,
    @Query({ schema: PageQuery }) query: PageQuery,
  ): Promise<Page<TimelineEntry>> {
    await readWorkspace(this.runtime.db, id);
    return readTimeline(this.runtime.db, id, query);
  }

  @Route('POST', ':id/scan', 'operator', { summary: 'Scan it now, ahead of scheduled scans', status: 202 })
  @ApiBody({ required: false })
  async scan(
    @Param('id') id: string,
    @Body({ schema: ScanNow }) body: ScanNow,
    @Actor() actor: string,
  ): Promise<void> {
    const { name, removedAt } = await readWorkspace(this.runtime.db, id);
    if (removedAt) throw new ConflictError(`${name} has left the fleet, so it cannot be scanned.`);
    await recordAudit(this.runtime.db, {
      actor,
      action: 'workspace.scan',
      subject: name,
      detail: body,
    });
    await requestScans(this.runtime.db, [id], { trigger: 'manual', full: body.full });
  }

  @Route('POST', ':id/pause', 'operator', { summary: 'Pause its scheduled scans', status: 204 })
  pause(@Param('id') id: string, @Actor() actor: string): Promise<void> {
    return this.setPaused(id, true, actor);
  }

  @Route('POST', ':id/resume', 'operator', { summary: 'Resume its scheduled scans', status: 204 })
  resume(@Param('id') id: string, @Actor() actor: string): Promise<void> {
    return this.setPaused(id, false, actor);
  }

  private async setPaused(id: string, paused: boolean, actor: string): Promise<void> {
    const { name } = await readWorkspace(this.runtime.db, id);
    await this.runtime.db.$transaction(async (db) => {
      await setPaused(db, id, paused);
      await recordAudit(
        db,
        {
          actor,
          action: paused ? 'workspace.pause' : 'workspace.resume',
          subject: name,
        },
        'workspaces',
      );
    });
  }
}
