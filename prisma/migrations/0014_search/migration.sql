-- CreateIndex
CREATE INDEX "Finding_search_idx" ON "Finding"("id", "address") WHERE (octet_length(address) <= 2000);

-- CreateIndex
CREATE INDEX "Finding_long_address_idx" ON "Finding"("id") WHERE (octet_length(address) > 2000);

-- CreateIndex
CREATE INDEX "Workspace_removedAt_id_idx" ON "Workspace"("removedAt", "id") WHERE ("removedAt" IS NOT NULL);
