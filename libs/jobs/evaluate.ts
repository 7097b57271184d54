import { sumUpCanaries } from '#store/canaries';
import { lockUntilCommit } from '#store/database';
import { remindOfHolds } from '#store/holds';
import { judgePins } from '#store/pins';
import { sumUpShifts } from '#store/shifts';
import { saveProductionFirsts } from '#store/surveys';
import { judgeFleet } from './anomalies/judge-fleet.ts';
import type { JobContext } from './context.ts';

/** Draws the fleet-wide conclusions from what scans and canaries have stored. Processes take turns. */
export async function evaluate(context: JobContext): Promise<void> {
  await context.db.$transaction(async (db) => {
    await lockUntilCommit(db, 'evaluate');
    const now = new Date();
    await sumUpShifts(db, now);
    await sumUpCanaries(db, now);
    await judgePins(db);
    await remindOfHolds(db, now);
    await saveProductionFirsts(db);
    await judgeFleet(db, context, now);
  });
}
