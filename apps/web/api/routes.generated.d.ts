// Written by `npm run generate` from the OpenAPI document. Run it after you add or change a route.
import type { z } from 'zod';

export interface Routes {
  "GET /auth/callback": { given: Record<string, unknown>; };

  "GET /auth/login": { given: { next?: string; }; };

  "POST /auth/logout": { given: Record<string, unknown>; };

  "GET /auth/methods": { given: Record<string, unknown>; answer: z.output<typeof import('#contracts/access').LoginMethods>; };

  "POST /auth/token": { given: { body: z.input<typeof import('#contracts/access').TokenLogin>; }; answer: z.output<typeof import('#contracts/access').Session>; };

  "GET /healthz": { given: Record<string, unknown>; answer: { status: "ok"; }; };

  "POST /hooks/hcp": { given: Record<string, unknown>; };

  "POST /hooks/push": { given: Record<string, unknown>; answer: { sources: string[]; }; };

  "GET /metrics": { given: Record<string, unknown>; };

  "GET /readyz": { given: Record<string, unknown>; answer: { status: "ok"; }; };

  "GET anomalies": { given: { limit?: number; cursor?: string; status?: "open" | "resolved" | "all"; snoozed?: boolean; kind?: z.input<typeof import('#contracts/anomaly').AnomalyKind>[]; severity?: z.input<typeof import('#contracts/finding').Severity>[]; workspaceId?: string; }; answer: { items: z.output<typeof import('#contracts/anomaly').Anomaly>[]; nextCursor: string | null; total?: number; totalIsMinimum?: true; }; };

  "GET anomalies/{id}": { given: { id: string; }; answer: z.output<typeof import('#contracts/anomaly').Anomaly>; };

  "PATCH anomalies/{id}": { given: { id: string; body: z.input<typeof import('#contracts/anomaly').AnomalyTriage>; }; answer: z.output<typeof import('#contracts/anomaly').Anomaly>; };

  "GET audit": { given: { limit?: number; cursor?: string; actor?: string; action?: string; subject?: string; }; answer: { items: z.output<typeof import('#contracts/access').AuditEntry>[]; nextCursor: string | null; total?: number; totalIsMinimum?: true; }; };

  "GET deliveries": { given: { limit?: number; cursor?: string; status?: z.input<typeof import('#contracts/delivery').DeliveryStatus>[]; channel?: string; }; answer: { items: z.output<typeof import('#contracts/delivery').Delivery>[]; nextCursor: string | null; total?: number; totalIsMinimum?: true; }; };

  "GET deliveries/channels": { given: Record<string, unknown>; answer: { items: z.output<typeof import('#contracts/delivery').ChannelHealth>[]; nextCursor: string | null; total?: number; totalIsMinimum?: true; }; };

  "POST deliveries/{id}/dismiss": { given: { id: string; }; answer: z.output<typeof import('#contracts/delivery').Delivery>; };

  "POST deliveries/{id}/retry": { given: { id: string; }; answer: z.output<typeof import('#contracts/delivery').Delivery>; };

  "GET events": { given: Record<string, unknown>; };

  "GET findings": { given: { limit?: number; cursor?: string; account?: string[]; hasAccount?: boolean; team?: string[]; environment?: string[]; workspaceId?: string; workspace?: string[]; since?: string; until?: string; harm?: z.input<typeof import('#contracts/finding').Harm>[]; state?: "open" | "resolved" | "all"; at?: string; openedSince?: string; resolvedSince?: string; report?: string; group?: string; counted?: "open" | "opened" | "resolved" | "snoozed"; actionable?: boolean; ignored?: boolean; ignoredBy?: string; snoozed?: boolean; acknowledged?: boolean; followers?: boolean; root?: string; cause?: z.input<typeof import('#contracts/finding').Cause>[]; severity?: z.input<typeof import('#contracts/finding').Severity>[]; assignee?: string; search?: string; sort?: "severity" | "newest"; }; answer: { items: z.output<typeof import('#contracts/stored-finding').FindingSummary>[]; nextCursor: string | null; total?: number; totalIsMinimum?: true; }; };

  "POST findings/accept": { given: { body: z.input<typeof import('#contracts/triage').Acceptance>; }; answer: z.output<typeof import('#contracts/triage').Triaged>; };

  "POST findings/triage": { given: { body: z.input<typeof import('#contracts/triage').Triage>; }; answer: z.output<typeof import('#contracts/triage').Triaged>; };

  "GET findings/{id}": { given: { id: string; }; answer: z.output<typeof import('#contracts/stored-finding').FindingDetail>; };

  "GET findings/{id}/comments": { given: { id: string; limit?: number; cursor?: string; }; answer: { items: z.output<typeof import('#contracts/triage').Comment>[]; nextCursor: string | null; total?: number; totalIsMinimum?: true; }; };

  "POST findings/{id}/comments": { given: { id: string; body: z.input<typeof import('#contracts/triage').NewComment>; }; answer: z.output<typeof import('#contracts/triage').Comment>; };

  "GET findings/{id}/fix": { given: { id: string; }; answer: z.output<typeof import('#contracts/fix').FixStatus>; };

  "POST findings/{id}/fix": { given: { id: string; body: z.input<typeof import('#contracts/fix').FixRequest>; }; answer: z.output<typeof import('#contracts/fix').FixStatus>; };

  "POST findings/{id}/pull-request": { given: { id: string; }; answer: z.output<typeof import('#contracts/fix').FixStatus>; };

  "GET inventory": { given: { account?: string; type?: string; days?: number; history?: "accounts" | "total"; }; answer: z.output<typeof import('#contracts/inventory').InventorySummary>; };

  "GET inventory/adoption": { given: { workspaceId: string; object: string; }; answer: z.output<typeof import('#contracts/fix').FixStatus>; };

  "POST inventory/adoption": { given: { body: z.input<typeof import('#contracts/fix').AdoptionRequest>; }; answer: z.output<typeof import('#contracts/fix').FixStatus>; };

  "POST inventory/adoption/pull-request": { given: { body: z.input<typeof import('#contracts/fix').AdoptionRequest>; }; answer: z.output<typeof import('#contracts/fix').FixStatus>; };

  "GET inventory/objects": { given: { limit?: number; cursor?: string; status?: z.input<typeof import('#contracts/inventory').ObjectStatus>[]; owner?: z.input<typeof import('#contracts/inventory').ObjectOwner>[]; account?: string; region?: string; type?: string; workspaceId?: string; attached?: boolean; report?: string; search?: string; }; answer: { items: z.output<typeof import('#contracts/inventory').InventoryObject>[]; nextCursor: string | null; total?: number; totalIsMinimum?: true; }; };

  "POST inventory/runs": { given: Record<string, unknown>; };

  "GET locks": { given: { limit?: number; cursor?: string; account?: string[]; hasAccount?: boolean; team?: string[]; environment?: string[]; state?: z.input<typeof import('#contracts/lock').LockState>[]; workspaceId?: string; }; answer: { items: z.output<typeof import('#contracts/lock').WorkspaceLock>[]; nextCursor: string | null; total?: number; totalIsMinimum?: true; }; };

  "GET locks/episodes": { given: { limit?: number; cursor?: string; workspaceId?: string; }; answer: { items: z.output<typeof import('#contracts/lock').LockEpisode>[]; nextCursor: string | null; total?: number; totalIsMinimum?: true; }; };

  "GET locks/episodes/{id}": { given: { id: string; }; answer: z.output<typeof import('#contracts/lock').LockEpisode>; };

  "POST locks/episodes/{id}/release": { given: { id: string; body: z.input<typeof import('#contracts/lock').ReleaseLock>; }; answer: z.output<typeof import('#contracts/lock').LockEpisode>; };

  "GET openapi.json": { given: Record<string, unknown>; };

  "GET overview": { given: Record<string, unknown>; answer: z.output<typeof import('#contracts/overview').Overview>; };

  "GET overview/map": { given: Record<string, unknown>; answer: z.output<typeof import('#contracts/overview').FleetMap>; };

  "GET overview/trend": { given: { range?: "1d" | "7d" | "30d" | "90d" | "1y"; }; answer: z.output<typeof import('#contracts/overview').Trend>; };

  "GET providers": { given: { limit?: number; cursor?: string; }; answer: { items: z.output<typeof import('#contracts/provider').Provider>[]; nextCursor: string | null; total?: number; totalIsMinimum?: true; }; };

  "GET providers/canaries": { given: { limit?: number; cursor?: string; status?: z.input<typeof import('#contracts/canary').CanaryStatus>[]; }; answer: { items: z.output<typeof import('#contracts/canary').Canary>[]; nextCursor: string | null; total?: number; totalIsMinimum?: true; }; };

  "POST providers/canaries": { given: { body: z.input<typeof import('#contracts/canary').CanaryRequest>; }; answer: z.output<typeof import('#contracts/canary').Canary>; };

  "GET providers/canaries/{id}": { given: { id: string; }; answer: z.output<typeof import('#contracts/canary').CanaryDetail>; };

  "GET providers/canaries/{id}/patch": { given: { id: string; }; answer: z.output<typeof import('#contracts/impact').PinPatch>; };

  "GET providers/canaries/{id}/reproduction": { given: { id: string; }; answer: z.output<typeof import('#contracts/impact').Reproduction>; };

  "GET providers/canaries/{id}/runs": { given: { id: string; limit?: number; cursor?: string; status?: z.input<typeof import('#contracts/canary').CanaryRunStatus>[]; }; answer: { items: z.output<typeof import('#contracts/canary').CanaryRun>[]; nextCursor: string | null; total?: number; totalIsMinimum?: true; }; };

  "GET providers/exposures": { given: { limit?: number; cursor?: string; workspaceId?: string; kind?: z.input<typeof import('#contracts/provider').ExposureKind>[]; }; answer: { items: z.output<typeof import('#contracts/provider').Exposure>[]; nextCursor: string | null; total?: number; totalIsMinimum?: true; }; };

  "GET providers/history": { given: { limit?: number; cursor?: string; workspaceId: string; }; answer: { items: z.output<typeof import('#contracts/provider').VersionSpan>[]; nextCursor: string | null; total?: number; totalIsMinimum?: true; }; };

  "GET providers/holds": { given: { limit?: number; cursor?: string; status?: "active" | "released"; }; answer: { items: z.output<typeof import('#contracts/hold').Hold>[]; nextCursor: string | null; total?: number; totalIsMinimum?: true; }; };

  "POST providers/holds": { given: { body: z.input<typeof import('#contracts/hold').NewHold>; }; answer: z.output<typeof import('#contracts/hold').Hold>; };

  "PATCH providers/holds/{id}": { given: { id: string; body: z.input<typeof import('#contracts/hold').HoldChange>; }; answer: z.output<typeof import('#contracts/hold').Hold>; };

  "POST providers/holds/{id}/release": { given: { id: string; body: z.input<typeof import('#contracts/hold').Closing>; }; answer: z.output<typeof import('#contracts/hold').Hold>; };

  "GET providers/matrix": { given: { limit?: number; cursor?: string; search?: string; provider?: string; version?: string; }; answer: { items: z.output<typeof import('#contracts/provider').MatrixRow>[]; nextCursor: string | null; total?: number; totalIsMinimum?: true; }; };

  "GET providers/pins": { given: { limit?: number; cursor?: string; status?: z.input<typeof import('#contracts/pin').PinStatus>[]; }; answer: { items: z.output<typeof import('#contracts/pin').Pin>[]; nextCursor: string | null; total?: number; totalIsMinimum?: true; }; };

  "POST providers/pins": { given: { body: z.input<typeof import('#contracts/pin').NewPin>; }; answer: z.output<typeof import('#contracts/pin').Pin>; };

  "PATCH providers/pins/{id}": { given: { id: string; body: z.input<typeof import('#contracts/pin').PinChange>; }; answer: z.output<typeof import('#contracts/pin').Pin>; };

  "GET providers/pins/{id}/patch": { given: { id: string; }; answer: z.output<typeof import('#contracts/impact').PinPatch>; };

  "POST providers/pins/{id}/remove": { given: { id: string; body: z.input<typeof import('#contracts/hold').Closing>; }; answer: z.output<typeof import('#contracts/pin').Pin>; };

  "GET reports": { given: { limit?: number; cursor?: string; team?: string; }; answer: { items: z.output<typeof import('#contracts/report').StoredReport>[]; nextCursor: string | null; total?: number; totalIsMinimum?: true; }; };

  "GET reports/{week}": { given: { week: string; team?: string; format?: z.input<typeof import('#contracts/report').ReportFormat>; }; answer: z.output<typeof import('#contracts/report').Report>; };

  "GET rules": { given: { limit?: number; cursor?: string; status?: z.input<typeof import('#contracts/rule').RuleStatus>[]; }; answer: { items: z.output<typeof import('#contracts/rule').Rule>[]; nextCursor: string | null; total?: number; totalIsMinimum?: true; }; };

  "POST rules": { given: { body: z.input<typeof import('#contracts/rule').NewRule>; }; answer: z.output<typeof import('#contracts/rule').Rule>; };

  "POST rules/preview": { given: { body: z.input<typeof import('#contracts/rule').RuleDraft>; }; answer: z.output<typeof import('#contracts/rule').RulePreview>; };

  "DELETE rules/{id}": { given: { id: string; }; };

  "PATCH rules/{id}": { given: { id: string; body: z.input<typeof import('#contracts/rule').RuleChange>; }; answer: z.output<typeof import('#contracts/rule').Rule>; };

  "GET rules/{id}/removal": { given: { id: string; }; answer: z.output<typeof import('#contracts/rule').RemovalPreview>; };

  "GET scans": { given: { limit?: number; cursor?: string; workspaceId?: string; status?: z.input<typeof import('#contracts/result').Status>[]; }; answer: { items: z.output<typeof import('#contracts/scan').ScanSummary>[]; nextCursor: string | null; total?: number; totalIsMinimum?: true; }; };

  "POST scans": { given: { body: z.input<typeof import('#contracts/scan').ScanAndWait>; }; answer: z.output<typeof import('#contracts/scan').ScanDetail>; };

  "GET scans/{id}": { given: { id: string; }; answer: z.output<typeof import('#contracts/scan').ScanDetail>; };

  "GET session": { given: Record<string, unknown>; answer: z.output<typeof import('#contracts/access').Session>; };

  "GET shifts": { given: { limit?: number; cursor?: string; status?: z.input<typeof import('#contracts/shift').ShiftStatus>[]; provider?: string; workspaceId?: string; harmed?: boolean; recovery?: z.input<typeof import('#contracts/shift').RecoveryStatus>; }; answer: { items: z.output<typeof import('#contracts/shift').Shift>[]; nextCursor: string | null; total?: number; totalIsMinimum?: true; }; };

  "GET shifts/{id}": { given: { id: string; }; answer: z.output<typeof import('#contracts/shift').ShiftDetail>; };

  "GET shifts/{id}/patch": { given: { id: string; }; answer: z.output<typeof import('#contracts/impact').PinPatch>; };

  "POST shifts/{id}/recovery": { given: { id: string; }; answer: z.output<typeof import('#contracts/shift').ShiftDetail>; };

  "GET shifts/{id}/reproduction": { given: { id: string; }; answer: z.output<typeof import('#contracts/impact').Reproduction>; };

  "GET shifts/{id}/workspaces": { given: { id: string; limit?: number; cursor?: string; standing?: z.input<typeof import('#contracts/shift').Standing>; }; answer: { items: z.output<typeof import('#contracts/shift').ShiftMember>[]; nextCursor: string | null; total?: number; totalIsMinimum?: true; }; };

  "GET status": { given: { account?: string[]; hasAccount?: boolean; team?: string[]; environment?: string[]; workspace?: string[]; }; answer: z.output<typeof import('#contracts/fleet-status').FleetStatus>; };

  "GET system": { given: Record<string, unknown>; answer: z.output<typeof import('#contracts/system').SystemStatus>; };

  "GET system/event-sources": { given: Record<string, unknown>; answer: z.output<typeof import('#contracts/events').EventsStatus>; };

  "GET tokens": { given: { limit?: number; cursor?: string; }; answer: { items: z.output<typeof import('#contracts/access').ApiToken>[]; nextCursor: string | null; total?: number; totalIsMinimum?: true; }; };

  "POST tokens": { given: { body: z.input<typeof import('#contracts/access').NewToken>; }; answer: z.output<typeof import('#contracts/access').CreatedToken>; };

  "DELETE tokens/{id}": { given: { id: string; }; };

  "GET workspaces": { given: { limit?: number; cursor?: string; account?: string[]; hasAccount?: boolean; team?: string[]; environment?: string[]; search?: string; status?: z.input<typeof import('#contracts/result').Status>[]; report?: string; group?: string; counted?: ("clean" | "drifted" | "pending" | "unknown" | "unscanned")[]; reason?: string; freshness?: z.input<typeof import('#contracts/workspace').Freshness>; paused?: boolean; probed?: boolean; scan?: "running" | "due" | "later"; provider?: string; sort?: "name" | "status" | "severity" | "findings" | "account" | "team" | "environment" | "lastScan" | "providerVersion"; order?: "asc" | "desc"; }; answer: { items: z.output<typeof import('#contracts/workspace').WorkspaceSummary>[]; nextCursor: string | null; total?: number; totalIsMinimum?: true; }; };

  "GET workspaces/facets": { given: Record<string, unknown>; answer: z.output<typeof import('#contracts/workspace').WorkspaceFacets>; };

  "GET workspaces/{id}": { given: { id: string; }; answer: z.output<typeof import('#contracts/workspace').WorkspaceDetail>; };

  "POST workspaces/{id}/pause": { given: { id: string; }; };

  "POST workspaces/{id}/resume": { given: { id: string; }; };

  "POST workspaces/{id}/scan": { given: { id: string; body?: { full?: boolean; }; }; };

  "GET workspaces/{id}/timeline": { given: { id: string; limit?: number; cursor?: string; }; answer: { items: z.output<typeof import('#contracts/workspace').TimelineEntry>[]; nextCursor: string | null; total?: number; totalIsMinimum?: true; }; };
}
