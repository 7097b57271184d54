import type { Cause } from '#contracts/finding';
import type { FixResult, FixStatus } from '#contracts/fix';
import type { Db } from '#db/database';
import type { Prisma } from '#db/generated/client';
import { announce } from '#db/live';
import { storable } from '#db/storable';
import { findingKey } from '#contracts/finding';
import type { Selection } from './selection.ts';
import { storedResult } from './store.ts';

interface Outcome {
  state: FixStatus['state'];
  result?: FixResult;
  problem?: string;
}

/** What an operator asked for: a finding's fix, or an object's adoption. */
export interface Pending {
  state: string;
  /** A finding's key, or an object's `TYPE:ID`. */
  key: string;
  selection: Partial<Selection>;
  /** A request that was made again meanwhile, with other choices, stays pending. */
  settle(outcome: Outcome): Promise<unknown>;
}

function columnsOf(outcome: Outcome): Pick<Prisma.FixUpdateInput, 'state' | 'result' | 'problem'> {
  const { state, result, problem = null } = storable(outcome);
  return { state, problem, result: result && storedResult.write(result) };
}

export async function pendingIn(db: Db, workspaceId: string): Promise<Pending[]> {
  const waiting = { state: { in: ['preparing', 'publishing'] } };
  const include = { finding: { select: { address: true, cause: true } } };
  const fixes = await db.fix.findMany({ where: { ...waiting, finding: { workspaceId } }, include });
  const adoptions = await db.adoption.findMany({ where: { ...waiting, workspaceId } });
  return [
    ...fixes.map(({ findingId, state, digest, acceptExposure, ignore, finding }): Pending => {
      const key = findingKey({ address: finding.address, cause: finding.cause as Cause });
      const where = { findingId, state, acceptExposure, ignore };
      return {
        ...{ state, key, selection: { chosen: [{ key, digest, acceptExposure, ignore }] } },
        settle: (outcome) =>
          db.fix.updateMany({ where, data: columnsOf(outcome) }).then(() => announce(db, 'findings')),
      };
    }),
    ...adoptions.map(({ object, state }): Pending => ({
      ...{ state, key: object, selection: { addresses: [object] } },
      settle: (outcome) =>
        db.adoption
          .updateMany({ where: { workspaceId, object, state }, data: columnsOf(outcome) })
          .then(() => announce(db, 'inventory')),
    })),
  ];
}
