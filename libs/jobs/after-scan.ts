import type { Db } from '#store/database';
import { judgeScan, type SavedScan } from './anomalies/judge-scan.ts';
import type { JobContext } from './context.ts';
import { observeState } from './state-change.ts';
import { trackExposure } from './versions/track-exposure.ts';
import { trackMoves } from './versions/track-moves.ts';
import { trackVersions } from './versions/track-versions.ts';

/** What one scan says of versions and anomalies, stored in the scan's own transaction. */
export async function afterScan(db: Db, context: JobContext, scan: SavedScan): Promise<void> {
  const { workspace, previous, outcome } = scan;
  const { snapshot } = outcome;
  // A probe finds the same inputs, state and findings. A commit may still have changed a pipeline.
  if (outcome.result.via === 'probe' && snapshot && snapshot.commit === previous?.snapshot.commit) return;

  if (snapshot) {
    await trackVersions(db, context, { workspace, previous, snapshot, at: outcome.startedAt });
    await trackMoves(db, workspace, previous, { ...outcome, snapshot });
    if (previous) await trackExposure(db, workspace.id, previous.snapshot, snapshot);
  }
  if (outcome.state) {
    const sighting = { header: outcome.state, readAt: outcome.startedAt, holder: null };
    await observeState(db, context, workspace, sighting, snapshot?.inventory);
  }
  await judgeScan(db, context, scan);
}
