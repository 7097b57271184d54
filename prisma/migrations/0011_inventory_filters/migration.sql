DROP INDEX "InventoryObject_severityRank_id_idx";

-- An object's terms gain the filters that it passes. Their index is built several times faster afterwards.
DROP INDEX "InventoryObject_terms_idx";

UPDATE "InventoryObject" SET terms = terms || array_remove(ARRAY[
  'STATUS ' || status, 'ACCOUNT ' || account, 'REGION ' || region, 'TYPE ' || type, 'OWNER ' || owner,
  CASE WHEN status <> 'managed' AND "workspaceId" IS NOT NULL THEN 'ATTACHED' END], NULL);

CREATE INDEX "InventoryObject_terms_idx" ON "InventoryObject" USING GIN ("terms");
