-- CreateTable
CREATE TABLE "AuditEntry" (
    "id" BIGSERIAL NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "actor" TEXT NOT NULL,
    "action" TEXT NOT NULL,
    "subject" TEXT NOT NULL,
    "note" TEXT,
    "detail" JSONB NOT NULL DEFAULT '{}',

    CONSTRAINT "AuditEntry_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "OutboxAlert" (
    "id" BIGSERIAL NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "alert" JSONB NOT NULL,

    CONSTRAINT "OutboxAlert_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Workspace" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "sourceId" TEXT NOT NULL,
    "sourceName" TEXT NOT NULL,
    "path" TEXT NOT NULL,
    "cliWorkspace" TEXT NOT NULL,
    "backend" TEXT NOT NULL,
    "engine" TEXT NOT NULL,
    "account" TEXT,
    "team" TEXT,
    "environment" TEXT,
    "schedule" TEXT NOT NULL,
    "timezone" TEXT NOT NULL,
    "paused" BOOLEAN NOT NULL DEFAULT false,
    "status" TEXT NOT NULL DEFAULT 'unknown',
    "reason" TEXT DEFAULT 'never-scanned',
    "message" TEXT,
    "via" TEXT,
    "probeBlocker" TEXT,
    "commit" TEXT,
    "engineVersion" TEXT,
    "providers" JSONB NOT NULL DEFAULT '{}',
    "advice" JSONB NOT NULL DEFAULT '{}',
    "openFindings" INTEGER NOT NULL DEFAULT 0,
    "severityRank" INTEGER NOT NULL DEFAULT -1,
    "failureStreak" INTEGER NOT NULL DEFAULT 0,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "removedAt" TIMESTAMPTZ(3),
    "lastScanAt" TIMESTAMPTZ(3),
    "lastValidScanAt" TIMESTAMPTZ(3),
    "lastPlanAt" TIMESTAMPTZ(3),

    CONSTRAINT "Workspace_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "WorkspaceSnapshot" (
    "workspaceId" TEXT NOT NULL,
    "snapshot" JSONB NOT NULL,

    CONSTRAINT "WorkspaceSnapshot_pkey" PRIMARY KEY ("workspaceId")
);

-- CreateTable
CREATE TABLE "Scan" (
    "id" BIGSERIAL NOT NULL,
    "workspaceId" TEXT NOT NULL,
    "trigger" TEXT NOT NULL,
    "startedAt" TIMESTAMPTZ(3) NOT NULL,
    "durationMs" INTEGER NOT NULL,
    "status" TEXT NOT NULL,
    "reason" TEXT,
    "message" TEXT,
    "via" TEXT NOT NULL,
    "commit" TEXT,
    "engineVersion" TEXT,
    "providers" JSONB NOT NULL,
    "stateSerial" BIGINT,
    "stateLineage" TEXT,
    "resourceCount" INTEGER,
    "findingCount" INTEGER NOT NULL,
    "log" TEXT NOT NULL,

    CONSTRAINT "Scan_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Finding" (
    "id" BIGSERIAL NOT NULL,
    "workspaceId" TEXT NOT NULL,
    "address" TEXT NOT NULL,
    "type" TEXT NOT NULL,
    "provider" TEXT NOT NULL,
    "cause" TEXT NOT NULL,
    "confidence" TEXT NOT NULL,
    "attributes" TEXT[],
    "actionable" BOOLEAN NOT NULL,
    "severityRank" INTEGER NOT NULL,
    "nextApply" TEXT NOT NULL,
    "root" TEXT,
    "summary" TEXT NOT NULL,
    "detail" JSONB NOT NULL,
    "digest" TEXT NOT NULL,
    "changes" INTEGER NOT NULL DEFAULT 0,
    "firstSeenAt" TIMESTAMPTZ(3) NOT NULL,
    "absentAt" TIMESTAMPTZ(3),
    "changedAt" TIMESTAMPTZ(3) NOT NULL,
    "lastSeenAt" TIMESTAMPTZ(3),
    "resolvedAt" TIMESTAMPTZ(3),
    "ignoredBy" TEXT,
    "acknowledgedBy" TEXT,
    "assignee" TEXT,
    "snoozedUntil" TIMESTAMPTZ(3),
    "attribution" JSONB,

    CONSTRAINT "Finding_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "WorkspaceEvent" (
    "id" BIGSERIAL NOT NULL,
    "workspaceId" TEXT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "kind" TEXT NOT NULL,
    "summary" TEXT NOT NULL,

    CONSTRAINT "WorkspaceEvent_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "WorkspaceDay" (
    "workspaceId" TEXT NOT NULL,
    "day" DATE NOT NULL,
    "status" TEXT NOT NULL,
    "scans" INTEGER NOT NULL,
    "validScans" INTEGER NOT NULL,

    CONSTRAINT "WorkspaceDay_pkey" PRIMARY KEY ("day","workspaceId")
);

-- CreateIndex
CREATE INDEX "Workspace_name_id_idx" ON "Workspace"("name", "id");

-- CreateIndex
CREATE INDEX "Workspace_sourceId_idx" ON "Workspace"("sourceId");

-- CreateIndex
CREATE INDEX "Scan_workspaceId_id_idx" ON "Scan"("workspaceId", "id");

-- CreateIndex
CREATE INDEX "Scan_startedAt_idx" ON "Scan"("startedAt");

-- CreateIndex
CREATE INDEX "Finding_workspaceId_resolvedAt_idx" ON "Finding"("workspaceId", "resolvedAt");

-- CreateIndex
CREATE INDEX "Finding_resolvedAt_actionable_severityRank_id_idx" ON "Finding"("resolvedAt", "actionable", "severityRank", "id");

-- CreateIndex
CREATE INDEX "Finding_firstSeenAt_idx" ON "Finding"("firstSeenAt");

-- CreateIndex
CREATE INDEX "WorkspaceEvent_workspaceId_at_idx" ON "WorkspaceEvent"("workspaceId", "at");

-- AddForeignKey
ALTER TABLE "Scan" ADD CONSTRAINT "Scan_workspaceId_fkey" FOREIGN KEY ("workspaceId") REFERENCES "Workspace"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Finding" ADD CONSTRAINT "Finding_workspaceId_fkey" FOREIGN KEY ("workspaceId") REFERENCES "Workspace"("id") ON DELETE CASCADE ON UPDATE CASCADE;
