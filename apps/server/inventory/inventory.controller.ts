import { Controller, Query } from '@nestjs/common';
import { InventoryObject, InventoryQuery, InventorySummary, ObjectQuery } from '#contracts/inventory';
import { pageOf, type Page } from '#contracts/page';
import { recordAudit } from '#features/audit/store';
import { inventoryRequest } from '#features/inventory/list.task';
import { listObjects, summarise } from '#features/inventory/queries';
import { accountsInUse, isListing } from '#features/inventory/schedule.store';
import { listReportedObjects } from '#features/reports/counted.job';
import { PRIORITY } from '#features/scheduling/kind.task';
import { requestTasks } from '#features/scheduling/tasks.store';
import { Actor, Route } from '../http/route.ts';
import { Runtime } from '../runtime/runtime.ts';

@Controller('api/v1/inventory')
export class InventoryController {
  constructor(private readonly runtime: Runtime) {}

  @Route('GET', '', 'viewer', {
    summary: 'Count the listed objects by account, type and day, and say what could not be read',
    returns: InventorySummary,
  })
  async summary(@Query({ schema: InventoryQuery }) query: InventoryQuery): Promise<InventorySummary> {
    const { db, config } = this.runtime;
    return {
      enabled: config.inventory.enabled,
      running: await isListing(db),
      ...(await summarise(db, query)),
    };
  }

  @Route('GET', 'objects', 'viewer', {
    summary: 'List the objects of the cloud, the worst first, or find who manages one',
    returns: pageOf(InventoryObject),
  })
  objects(@Query({ schema: ObjectQuery }) query: ObjectQuery): Promise<Page<InventoryObject>> {
    if (query.report) return listReportedObjects(this.runtime, query, new Date());
    return listObjects(this.runtime.db, query);
  }

  @Route('POST', 'runs', 'operator', { summary: 'List every account now', status: 202 })
  async run(@Actor() actor: string): Promise<void> {
    await this.runtime.db.$transaction(async (db) => {
      const accounts = await accountsInUse(db);
      await requestTasks(
        db,
        accounts.map((account) => inventoryRequest(account, {}, PRIORITY.asked)),
      );
      await recordAudit(db, { actor, action: 'inventory.run', subject: 'fleet' }, 'inventory');
    });
  }
}
