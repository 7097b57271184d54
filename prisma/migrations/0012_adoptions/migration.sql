-- CreateTable
CREATE TABLE "Adoption" (
    "workspaceId" TEXT NOT NULL,
    "object" TEXT NOT NULL,
    "state" TEXT NOT NULL,
    "requestedBy" TEXT NOT NULL,
    "result" JSONB,
    "problem" TEXT,

    CONSTRAINT "Adoption_pkey" PRIMARY KEY ("workspaceId","object")
);

-- AddForeignKey
ALTER TABLE "Adoption" ADD CONSTRAINT "Adoption_workspaceId_fkey" FOREIGN KEY ("workspaceId") REFERENCES "Workspace"("id") ON DELETE CASCADE ON UPDATE CASCADE;
