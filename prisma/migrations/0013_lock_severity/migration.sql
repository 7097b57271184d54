-- AlterTable
ALTER TABLE "LockEpisode" ADD COLUMN     "severityRank" INTEGER NOT NULL DEFAULT 2;
