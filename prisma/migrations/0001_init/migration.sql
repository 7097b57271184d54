-- CreateTable
CREATE TABLE "ApiToken" (
    "id" BIGSERIAL NOT NULL,
    "name" TEXT NOT NULL,
    "role" TEXT NOT NULL,
    "hash" TEXT NOT NULL,
    "createdBy" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "expiresAt" TIMESTAMPTZ(3),
    "revokedAt" TIMESTAMPTZ(3),
    "lastUsedAt" TIMESTAMPTZ(3),

    CONSTRAINT "ApiToken_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Login" (
    "hash" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "role" TEXT NOT NULL,
    "expiresAt" TIMESTAMPTZ(3) NOT NULL,
    "tokenId" BIGINT,

    CONSTRAINT "Login_pkey" PRIMARY KEY ("hash")
);

-- CreateTable
CREATE TABLE "Anomaly" (
    "id" BIGSERIAL NOT NULL,
    "kind" TEXT NOT NULL,
    "subject" TEXT NOT NULL,
    "workspaceIds" TEXT[],
    "severityRank" INTEGER NOT NULL,
    "title" TEXT NOT NULL,
    "evidence" TEXT[],
    "nextStep" TEXT NOT NULL,
    "mark" TEXT,
    "groupKey" TEXT,
    "firstSeenAt" TIMESTAMPTZ(3) NOT NULL,
    "changedAt" TIMESTAMPTZ(3) NOT NULL,
    "resolvedAt" TIMESTAMPTZ(3),
    "acknowledgedBy" TEXT,
    "assignee" TEXT,
    "snoozedUntil" TIMESTAMPTZ(3),

    CONSTRAINT "Anomaly_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "SeenState" (
    "workspaceId" TEXT NOT NULL,
    "location" TEXT NOT NULL,
    "header" JSONB NOT NULL,
    "seenAt" TIMESTAMPTZ(3) NOT NULL,
    "root" TEXT,
    "objectsDigest" TEXT,
    "objectsDirty" BOOLEAN NOT NULL DEFAULT false,

    CONSTRAINT "SeenState_pkey" PRIMARY KEY ("workspaceId")
);

-- CreateTable
CREATE TABLE "ManagedObject" (
    "workspaceId" TEXT NOT NULL,
    "identity" TEXT NOT NULL,
    "address" TEXT NOT NULL,
    "shared" BOOLEAN NOT NULL DEFAULT false,

    CONSTRAINT "ManagedObject_pkey" PRIMARY KEY ("workspaceId","identity")
);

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
CREATE TABLE "LockWatch" (
    "workspaceId" TEXT NOT NULL,
    "stateRank" INTEGER NOT NULL,
    "message" TEXT,
    "checkedAt" TIMESTAMPTZ(3) NOT NULL,
    "stateMark" TEXT,

    CONSTRAINT "LockWatch_pkey" PRIMARY KEY ("workspaceId")
);

-- CreateTable
CREATE TABLE "LockEpisode" (
    "id" BIGSERIAL NOT NULL,
    "workspaceId" TEXT NOT NULL,
    "lockId" TEXT NOT NULL,
    "who" TEXT,
    "operation" TEXT,
    "engineVersion" TEXT,
    "releasable" BOOLEAN NOT NULL,
    "evidence" TEXT[],
    "since" TIMESTAMPTZ(3) NOT NULL,
    "firstSeenAt" TIMESTAMPTZ(3) NOT NULL,
    "lastSeenAt" TIMESTAMPTZ(3) NOT NULL,
    "stateWrittenAt" TIMESTAMPTZ(3),
    "staleAt" TIMESTAMPTZ(3),
    "endedAt" TIMESTAMPTZ(3),
    "releasedBy" TEXT,
    "releaseNote" TEXT,

    CONSTRAINT "LockEpisode_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "OutboxAlert" (
    "id" BIGSERIAL NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "alert" JSONB NOT NULL,

    CONSTRAINT "OutboxAlert_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Notice" (
    "channel" TEXT NOT NULL,
    "subject" TEXT NOT NULL,
    "groupKey" TEXT NOT NULL,
    "alert" JSONB NOT NULL,
    "news" TEXT,
    "newsAt" TIMESTAMPTZ(3),
    "toldAt" TIMESTAMPTZ(3),
    "toldRank" INTEGER,
    "toldMarks" TEXT[],
    "returns" INTEGER NOT NULL,
    "threadId" BIGINT,

    CONSTRAINT "Notice_pkey" PRIMARY KEY ("channel","subject")
);

-- CreateTable
CREATE TABLE "KnownChannel" (
    "name" TEXT NOT NULL,
    "destination" TEXT NOT NULL,

    CONSTRAINT "KnownChannel_pkey" PRIMARY KEY ("name")
);

-- CreateTable
CREATE TABLE "Delivery" (
    "id" BIGSERIAL NOT NULL,
    "key" TEXT NOT NULL,
    "channel" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "title" TEXT NOT NULL,
    "message" JSONB NOT NULL,
    "threadId" BIGINT,
    "reportId" BIGINT,
    "status" TEXT NOT NULL DEFAULT 'pending',
    "attempts" INTEGER NOT NULL DEFAULT 0,
    "error" TEXT,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,
    "nextAttemptAt" TIMESTAMPTZ(3) NOT NULL,
    "sentAt" TIMESTAMPTZ(3),
    "receipt" TEXT,

    CONSTRAINT "Delivery_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "VersionSpan" (
    "id" BIGSERIAL NOT NULL,
    "workspaceId" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "source" TEXT,
    "version" TEXT NOT NULL,
    "constraint" TEXT,
    "locked" BOOLEAN NOT NULL,
    "newest" TEXT,
    "lockEntry" TEXT,
    "commit" TEXT,
    "since" TIMESTAMPTZ(3) NOT NULL,
    "until" TIMESTAMPTZ(3),

    CONSTRAINT "VersionSpan_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "CodeSurvey" (
    "workspaceId" TEXT NOT NULL,
    "digest" TEXT NOT NULL,
    "survey" JSONB NOT NULL,
    "lookedUpAt" TIMESTAMPTZ(3),

    CONSTRAINT "CodeSurvey_pkey" PRIMARY KEY ("workspaceId")
);

-- CreateTable
CREATE TABLE "Exposure" (
    "id" BIGSERIAL NOT NULL,
    "workspaceId" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "provider" TEXT,
    "file" TEXT NOT NULL,
    "line" INTEGER,
    "summary" TEXT NOT NULL,
    "fix" TEXT NOT NULL,

    CONSTRAINT "Exposure_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "ProviderMove" (
    "id" BIGSERIAL NOT NULL,
    "workspaceId" TEXT NOT NULL,
    "provider" TEXT NOT NULL,
    "fromVersion" TEXT NOT NULL,
    "toVersion" TEXT NOT NULL,
    "movedAt" TIMESTAMPTZ(3) NOT NULL,
    "commit" TEXT,
    "leftAt" TIMESTAMPTZ(3),
    "reverted" BOOLEAN NOT NULL DEFAULT false,
    "types" TEXT[],
    "affected" BOOLEAN NOT NULL,
    "impact" JSONB NOT NULL,
    "openFindings" INTEGER NOT NULL,
    "evidence" JSONB NOT NULL,
    "before" JSONB,
    "recovery" TEXT,
    "recoveryChecks" JSONB NOT NULL DEFAULT '[]',
    "recoveryCheckedAt" TIMESTAMPTZ(3),
    "dirty" BOOLEAN NOT NULL DEFAULT true,

    CONSTRAINT "ProviderMove_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Shift" (
    "id" BIGSERIAL NOT NULL,
    "provider" TEXT NOT NULL,
    "toVersion" TEXT NOT NULL,
    "status" TEXT NOT NULL,
    "severityRank" INTEGER NOT NULL,
    "title" TEXT NOT NULL,
    "firstSeenAt" TIMESTAMPTZ(3) NOT NULL,
    "resolvedAt" TIMESTAMPTZ(3),
    "summary" JSONB NOT NULL,

    CONSTRAINT "Shift_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Canary" (
    "id" BIGSERIAL NOT NULL,
    "provider" TEXT NOT NULL,
    "version" TEXT NOT NULL,
    "status" TEXT NOT NULL,
    "title" TEXT NOT NULL,
    "summary" JSONB NOT NULL,
    "alerted" JSONB,
    "busySince" TIMESTAMPTZ(3),
    "requestedBy" TEXT,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,
    "updatedAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Canary_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "CanaryRun" (
    "id" BIGSERIAL NOT NULL,
    "canaryId" BIGINT NOT NULL,
    "workspaceId" TEXT NOT NULL,
    "fromVersion" TEXT NOT NULL,
    "inputsDigest" TEXT,
    "status" TEXT NOT NULL,
    "harmful" BOOLEAN NOT NULL DEFAULT false,
    "due" BOOLEAN NOT NULL DEFAULT true,
    "claimedUntil" TIMESTAMPTZ(3),
    "types" TEXT[],
    "impact" JSONB,
    "evidence" JSONB,
    "finishedAt" TIMESTAMPTZ(3),
    "exposedAt" TIMESTAMPTZ(3),
    "before" JSONB,
    "recovery" TEXT,
    "recoveryChecks" JSONB NOT NULL DEFAULT '[]',
    "recoveryCheckedAt" TIMESTAMPTZ(3),
    "dirty" BOOLEAN NOT NULL DEFAULT false,

    CONSTRAINT "CanaryRun_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Hold" (
    "id" BIGSERIAL NOT NULL,
    "provider" TEXT,
    "version" TEXT,
    "workspaces" TEXT[],
    "owner" TEXT NOT NULL,
    "reason" TEXT NOT NULL,
    "reconveneAt" TIMESTAMPTZ(3) NOT NULL,
    "reminded" BOOLEAN NOT NULL DEFAULT false,
    "createdBy" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "releasedBy" TEXT,
    "releasedAt" TIMESTAMPTZ(3),

    CONSTRAINT "Hold_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Pin" (
    "id" BIGSERIAL NOT NULL,
    "provider" TEXT NOT NULL,
    "version" TEXT NOT NULL,
    "workspaces" TEXT[],
    "owner" TEXT NOT NULL,
    "link" TEXT NOT NULL,
    "reviewAt" TIMESTAMPTZ(3) NOT NULL,
    "status" TEXT NOT NULL DEFAULT 'needed',
    "summary" TEXT NOT NULL,
    "retests" JSONB NOT NULL DEFAULT '[]',
    "createdBy" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "removedAt" TIMESTAMPTZ(3),

    CONSTRAINT "Pin_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "WeeklyReport" (
    "id" BIGSERIAL NOT NULL,
    "week" TEXT NOT NULL,
    "team" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "report" JSONB NOT NULL,

    CONSTRAINT "WeeklyReport_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "ScanRequest" (
    "workspaceId" TEXT NOT NULL,
    "account" TEXT NOT NULL,
    "trigger" TEXT NOT NULL,
    "priority" INTEGER NOT NULL,
    "full" BOOLEAN NOT NULL,
    "attempt" INTEGER NOT NULL,
    "failing" BOOLEAN NOT NULL,
    "notBefore" TIMESTAMPTZ(3) NOT NULL,
    "askedAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "ScanRequest_pkey" PRIMARY KEY ("workspaceId")
);

-- CreateTable
CREATE TABLE "ScanLease" (
    "workspaceId" TEXT NOT NULL,
    "token" TEXT NOT NULL,
    "workerId" TEXT NOT NULL,
    "account" TEXT NOT NULL,
    "trigger" TEXT NOT NULL,
    "full" BOOLEAN NOT NULL,
    "attempt" INTEGER NOT NULL,
    "failing" BOOLEAN NOT NULL,
    "askedAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "grantedAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "started" BOOLEAN NOT NULL DEFAULT false,

    CONSTRAINT "ScanLease_pkey" PRIMARY KEY ("workspaceId")
);

-- CreateTable
CREATE TABLE "Worker" (
    "id" TEXT NOT NULL,
    "host" TEXT NOT NULL,
    "cache" TEXT NOT NULL,
    "allAccounts" BOOLEAN NOT NULL,
    "accounts" TEXT[],
    "slots" INTEGER NOT NULL,
    "problems" TEXT[],
    "startedAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "seenAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Worker_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Throttle" (
    "account" TEXT NOT NULL,
    "strikes" INTEGER NOT NULL,
    "until" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Throttle_pkey" PRIMARY KEY ("account")
);

-- CreateTable
CREATE TABLE "FindingComment" (
    "id" BIGSERIAL NOT NULL,
    "findingId" BIGINT NOT NULL,
    "author" TEXT NOT NULL,
    "text" TEXT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "FindingComment_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "IgnoreRule" (
    "id" BIGSERIAL NOT NULL,
    "workspace" TEXT NOT NULL,
    "address" TEXT NOT NULL,
    "attributes" TEXT[],
    "reason" TEXT NOT NULL,
    "owner" TEXT NOT NULL,
    "expiresAt" TIMESTAMPTZ(3) NOT NULL,
    "createdBy" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "removedAt" TIMESTAMPTZ(3),

    CONSTRAINT "IgnoreRule_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "AppliedRule" (
    "ruleId" TEXT NOT NULL,
    "rule" JSONB NOT NULL,

    CONSTRAINT "AppliedRule_pkey" PRIMARY KEY ("ruleId")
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
    "causes" JSONB NOT NULL DEFAULT '{}',
    "warmCache" TEXT,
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
    "harm" TEXT,
    "summary" TEXT NOT NULL,
    "detail" JSONB NOT NULL,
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

-- CreateTable
CREATE TABLE "TrendPoint" (
    "at" TIMESTAMPTZ(3) NOT NULL,
    "figures" JSONB NOT NULL,

    CONSTRAINT "TrendPoint_pkey" PRIMARY KEY ("at")
);

-- CreateIndex
CREATE UNIQUE INDEX "ApiToken_hash_key" ON "ApiToken"("hash");

-- CreateIndex
CREATE INDEX "Anomaly_subject_idx" ON "Anomaly" USING HASH ("subject");

-- CreateIndex
CREATE INDEX "Anomaly_resolvedAt_id_idx" ON "Anomaly"("resolvedAt", "id");

-- CreateIndex
CREATE INDEX "Anomaly_workspaceIds_idx" ON "Anomaly" USING GIN ("workspaceIds");

-- CreateIndex
CREATE INDEX "SeenState_location_idx" ON "SeenState"("location");

-- CreateIndex
CREATE INDEX "ManagedObject_identity_idx" ON "ManagedObject"("identity");

-- CreateIndex
CREATE INDEX "ManagedObject_shared_idx" ON "ManagedObject"("shared") WHERE ("shared" = true);

-- CreateIndex
CREATE INDEX "LockWatch_stateRank_workspaceId_idx" ON "LockWatch"("stateRank", "workspaceId");

-- CreateIndex
CREATE INDEX "LockEpisode_workspaceId_id_idx" ON "LockEpisode"("workspaceId", "id");

-- CreateIndex
CREATE INDEX "LockEpisode_endedAt_workspaceId_idx" ON "LockEpisode"("endedAt", "workspaceId");

-- CreateIndex
CREATE INDEX "Notice_subject_idx" ON "Notice"("subject");

-- CreateIndex
CREATE INDEX "Notice_channel_groupKey_idx" ON "Notice"("channel", "groupKey");

-- CreateIndex
CREATE INDEX "Notice_channel_newsAt_idx" ON "Notice"("channel", "newsAt") WHERE ("news" IS NOT NULL);

-- CreateIndex
CREATE INDEX "Delivery_status_channel_id_idx" ON "Delivery"("status", "channel", "id");

-- CreateIndex
CREATE INDEX "Delivery_channel_createdAt_idx" ON "Delivery"("channel", "createdAt");

-- CreateIndex
CREATE INDEX "VersionSpan_workspaceId_until_idx" ON "VersionSpan"("workspaceId", "until");

-- CreateIndex
CREATE INDEX "VersionSpan_kind_name_version_workspaceId_idx" ON "VersionSpan"("kind", "name", "version", "workspaceId") WHERE ("until" IS NULL);

-- CreateIndex
CREATE INDEX "VersionSpan_name_version_idx" ON "VersionSpan"("name", "version");

-- CreateIndex
CREATE INDEX "Exposure_workspaceId_idx" ON "Exposure"("workspaceId");

-- CreateIndex
CREATE INDEX "Exposure_kind_id_idx" ON "Exposure"("kind", "id");

-- CreateIndex
CREATE INDEX "ProviderMove_workspaceId_idx" ON "ProviderMove"("workspaceId");

-- CreateIndex
CREATE INDEX "ProviderMove_dirty_idx" ON "ProviderMove"("dirty") WHERE ("dirty" = true);

-- CreateIndex
CREATE INDEX "ProviderMove_recovery_idx" ON "ProviderMove"("recovery");

-- CreateIndex
CREATE INDEX "ProviderMove_affected_idx" ON "ProviderMove"("affected") WHERE ("leftAt" IS NULL);

-- CreateIndex
CREATE UNIQUE INDEX "ProviderMove_provider_toVersion_workspaceId_key" ON "ProviderMove"("provider", "toVersion", "workspaceId");

-- CreateIndex
CREATE INDEX "Shift_status_id_idx" ON "Shift"("status", "id");

-- CreateIndex
CREATE UNIQUE INDEX "Shift_provider_toVersion_key" ON "Shift"("provider", "toVersion");

-- CreateIndex
CREATE UNIQUE INDEX "Canary_provider_version_key" ON "Canary"("provider", "version");

-- CreateIndex
CREATE INDEX "CanaryRun_dirty_idx" ON "CanaryRun"("dirty") WHERE ("dirty" = true);

-- CreateIndex
CREATE INDEX "CanaryRun_workspaceId_idx" ON "CanaryRun"("workspaceId") WHERE ("harmful" = true);

-- CreateIndex
CREATE INDEX "CanaryRun_recovery_idx" ON "CanaryRun"("recovery");

-- CreateIndex
CREATE INDEX "CanaryRun_id_idx" ON "CanaryRun"("id") WHERE ("due" = true);

-- CreateIndex
CREATE UNIQUE INDEX "CanaryRun_canaryId_workspaceId_key" ON "CanaryRun"("canaryId", "workspaceId");

-- CreateIndex
CREATE INDEX "Hold_releasedAt_idx" ON "Hold"("releasedAt");

-- CreateIndex
CREATE INDEX "Pin_status_idx" ON "Pin"("status");

-- CreateIndex
CREATE UNIQUE INDEX "WeeklyReport_team_week_key" ON "WeeklyReport"("team", "week");

-- CreateIndex
CREATE INDEX "ScanRequest_account_failing_priority_notBefore_idx" ON "ScanRequest"("account", "failing", "priority", "notBefore");

-- CreateIndex
CREATE INDEX "ScanRequest_notBefore_idx" ON "ScanRequest"("notBefore");

-- CreateIndex
CREATE UNIQUE INDEX "ScanLease_token_key" ON "ScanLease"("token");

-- CreateIndex
CREATE INDEX "FindingComment_findingId_id_idx" ON "FindingComment"("findingId", "id");

-- CreateIndex
CREATE INDEX "Workspace_name_id_idx" ON "Workspace"("name", "id");

-- CreateIndex
CREATE INDEX "Workspace_sourceId_idx" ON "Workspace"("sourceId");

-- CreateIndex
CREATE INDEX "Scan_workspaceId_id_idx" ON "Scan"("workspaceId", "id");

-- CreateIndex
CREATE INDEX "Scan_workspaceId_startedAt_idx" ON "Scan"("workspaceId", "startedAt");

-- CreateIndex
CREATE INDEX "Scan_status_id_idx" ON "Scan"("status", "id");

-- CreateIndex
CREATE INDEX "Scan_startedAt_idx" ON "Scan"("startedAt");

-- CreateIndex
CREATE INDEX "Finding_workspaceId_resolvedAt_idx" ON "Finding"("workspaceId", "resolvedAt");

-- CreateIndex
CREATE INDEX "Finding_workspaceId_root_idx" ON "Finding"("workspaceId", "root") WHERE ("root" IS NOT NULL);

-- CreateIndex
CREATE INDEX "Finding_severityRank_id_idx" ON "Finding"("severityRank", "id");

-- CreateIndex
CREATE INDEX "Finding_actionable_severityRank_id_idx" ON "Finding"("actionable", "severityRank", "id") WHERE ("resolvedAt" IS NULL);

-- CreateIndex
CREATE INDEX "Finding_cause_severityRank_id_idx" ON "Finding"("cause", "severityRank", "id");

-- CreateIndex
CREATE INDEX "Finding_assignee_idx" ON "Finding"("assignee") WHERE ("assignee" IS NOT NULL);

-- CreateIndex
CREATE INDEX "Finding_ignoredBy_idx" ON "Finding"("ignoredBy") WHERE ("ignoredBy" IS NOT NULL);

-- CreateIndex
CREATE INDEX "Finding_acknowledgedBy_idx" ON "Finding"("acknowledgedBy") WHERE ("acknowledgedBy" IS NOT NULL);

-- CreateIndex
CREATE INDEX "Finding_snoozedUntil_idx" ON "Finding"("snoozedUntil") WHERE ("snoozedUntil" IS NOT NULL);

-- CreateIndex
CREATE INDEX "Finding_resolvedAt_idx" ON "Finding"("resolvedAt");

-- CreateIndex
CREATE INDEX "Finding_firstSeenAt_idx" ON "Finding"("firstSeenAt");

-- CreateIndex
CREATE INDEX "WorkspaceEvent_workspaceId_at_idx" ON "WorkspaceEvent"("workspaceId", "at");

-- AddForeignKey
ALTER TABLE "Login" ADD CONSTRAINT "Login_tokenId_fkey" FOREIGN KEY ("tokenId") REFERENCES "ApiToken"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "LockWatch" ADD CONSTRAINT "LockWatch_workspaceId_fkey" FOREIGN KEY ("workspaceId") REFERENCES "Workspace"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "LockEpisode" ADD CONSTRAINT "LockEpisode_workspaceId_fkey" FOREIGN KEY ("workspaceId") REFERENCES "Workspace"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "CanaryRun" ADD CONSTRAINT "CanaryRun_canaryId_fkey" FOREIGN KEY ("canaryId") REFERENCES "Canary"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "ScanRequest" ADD CONSTRAINT "ScanRequest_workspaceId_fkey" FOREIGN KEY ("workspaceId") REFERENCES "Workspace"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "ScanLease" ADD CONSTRAINT "ScanLease_workspaceId_fkey" FOREIGN KEY ("workspaceId") REFERENCES "Workspace"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Scan" ADD CONSTRAINT "Scan_workspaceId_fkey" FOREIGN KEY ("workspaceId") REFERENCES "Workspace"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Finding" ADD CONSTRAINT "Finding_workspaceId_fkey" FOREIGN KEY ("workspaceId") REFERENCES "Workspace"("id") ON DELETE CASCADE ON UPDATE CASCADE;
