-- AlterTable
ALTER TABLE "WeeklyReport" ADD COLUMN     "counted" JSONB;

-- CreateIndex
CREATE INDEX "Finding_set_aside_idx" ON "Finding"("workspaceId", "ignoredBy") WHERE ("resolvedAt" IS NULL AND "actionable" = false);
