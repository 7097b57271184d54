import type { Acceptance, Triaged } from '#contracts/triage';
import { announce } from '#db/live';
import { recordAudit } from '#features/audit/store';
import type { Ledger } from '#features/objects/judgement';
import { rejudge } from '#features/objects/settle.job';
import type { JobContext } from '#features/scheduling/context.job';
import { groupBy } from '#util/collections';
import { UserError } from '#util/errors';
import { valueMarks, whyNotAcceptable } from './acceptance.ts';
import { lockWorkspace, openFindings } from './store.ts';
import { requireFindings } from './triage.store.ts';

/** Says that the values of these findings are fine until they change, or takes that back. All of them or none. */
export function acceptFindings(
  context: Pick<JobContext, 'db' | 'config'>,
  { ids, accepted, comment }: Acceptance,
  actor: string,
): Promise<Triaged> {
  const given = { by: actor, at: new Date().toISOString() };
  return context.db.$transaction(async (db) => {
    const places = await requireFindings(db, ids);
    const byWorkspace = [...groupBy(places, ({ workspace }) => workspace.id)].toSorted(([a], [b]) =>
      a < b ? -1 : 1,
    );
    for (const [workspaceId] of byWorkspace) await lockWorkspace(db, workspaceId);
    for (const [workspaceId, wanted] of byWorkspace) {
      const open = new Map((await openFindings(db, workspaceId)).map(({ id, finding }) => [id, finding]));
      const marks = new Set<string>();
      for (const { id, address, workspace } of wanted) {
        const finding = open.get(id);
        const obstacle = finding ? whyNotAcceptable(finding) : 'it is resolved';
        if (!finding || obstacle)
          throw new UserError(`Finding ${id} (${address}) cannot be accepted: ${obstacle}.`);
        for (const mark of valueMarks(finding)) marks.add(mark);
        const action = accepted ? 'finding.accept' : 'finding.unaccept';
        const detail = { workspace: workspace.name, address, attributes: finding.attributes };
        await recordAudit(db, { actor, action, subject: `finding:${id}`, note: comment, detail });
      }
      const edit = (ledger: Ledger): Ledger => {
        const others = Object.entries(ledger.accepted).filter(([mark]) => !marks.has(mark));
        const added = accepted ? [...marks].map((mark) => [mark, given] as const) : [];
        return { ...ledger, accepted: Object.fromEntries([...others, ...added]) };
      };
      await rejudge(db, context, workspaceId, edit);
    }
    await announce(db, 'findings');
    return { updated: places.length };
  });
}
