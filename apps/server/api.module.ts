import { Module } from '@nestjs/common';
import { APP_INTERCEPTOR } from '@nestjs/core';
import { LoginController } from './access/login.controller.ts';
import { Oidc } from './access/oidc.ts';
import { TokensController } from './access/tokens.controller.ts';
import { AnomaliesController } from './anomalies/anomalies.controller.ts';
import { AuditController } from './audit/audit.controller.ts';
import { DashboardController } from './dashboard/dashboard.controller.ts';
import { DeliveriesController } from './deliveries/deliveries.controller.ts';
import { EventsController } from './events/events.controller.ts';
import { FindingsController } from './findings/findings.controller.ts';
import { AdoptionsController } from './fixes/adoptions.controller.ts';
import { FixesController } from './fixes/fixes.controller.ts';
import { InventoryController } from './inventory/inventory.controller.ts';
import { LocksController } from './locks/locks.controller.ts';
import { OverviewController } from './overview/overview.controller.ts';
import { CanariesController } from './providers/canaries.controller.ts';
import { HoldsController } from './providers/holds.controller.ts';
import { PinsController } from './providers/pins.controller.ts';
import { ProvidersController } from './providers/providers.controller.ts';
import { PushController } from './push/push.controller.ts';
import { ReportsController } from './reports/reports.controller.ts';
import { RulesController } from './rules/rules.controller.ts';
import { RunTasksController } from './run-tasks/run-tasks.controller.ts';
import { ScansController } from './scans/scans.controller.ts';
import { ShiftsController } from './shifts/shifts.controller.ts';
import { ApiDocument } from './system/api-document.ts';
import { LiveUpdates } from './system/live-updates.ts';
import { MetricsController } from './system/metrics.controller.ts';
import { SystemController } from './system/system.controller.ts';
import { TriageController } from './triage/triage.controller.ts';
import { StatusController } from './workspaces/status.controller.ts';
import { WorkspaceNamesInterceptor } from './workspaces/workspace-names.interceptor.ts';
import { WorkspacesController } from './workspaces/workspaces.controller.ts';

@Module({
  controllers: [
    LoginController,
    TokensController,
    AnomaliesController,
    AuditController,
    DashboardController,
    DeliveriesController,
    EventsController,
    FindingsController,
    AdoptionsController,
    FixesController,
    InventoryController,
    LocksController,
    OverviewController,
    CanariesController,
    HoldsController,
    PinsController,
    ProvidersController,
    PushController,
    ReportsController,
    RulesController,
    RunTasksController,
    ScansController,
    ShiftsController,
    MetricsController,
    SystemController,
    TriageController,
    StatusController,
    WorkspacesController,
  ],
  providers: [
    Oidc,
    ApiDocument,
    LiveUpdates,
    { provide: APP_INTERCEPTOR, useClass: WorkspaceNamesInterceptor },
  ],
})
export class ApiModule {}
