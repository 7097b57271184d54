import { leftOut } from '#formats/plan/plan';
import { isUnread } from './causes/unread.ts';
import { groupBy } from '#util/collections';
import { listed } from '#util/wording';
import { indexed, type Context } from './context.ts';
import { hooksOf } from './providers/hooks.ts';

interface Doubt {
  reason: 'plan-errored' | 'plan-incomplete' | 'read-incomplete' | 'wrong-account' | 'missing-state';
  message: string;
}

/** Why a plan cannot be taken as the whole picture, if there is a reason. */
export function doubtAbout(context: Context): Doubt | null {
  if (context.plan.errored) {
    const message =
      "The plan failed, so it covers only part of the estate. Fix the engine's error and plan again.";
    return { reason: 'plan-errored', message };
  }
  return incomplete(context) ?? everythingGone(context) ?? emptyState(context) ?? partlyRead(context);
}

function incomplete({ plan, refreshOnly }: Context): Doubt | null {
  const missing = refreshOnly ? [] : leftOut(plan);
  if (missing.length === 0 && plan.complete !== false && !plan.changes.some(({ deferred }) => deferred))
    return null;
  const what = missing.length > 0 ? `leaves out ${listed(missing)}` : 'is not complete';
  const why =
    plan.changes.length === 0 && plan.errored === null
      ? 'It failed or is refresh-only, and this engine version writes both alike. For a refresh-only plan, pass --refresh-only.'
      : 'It failed part way, was made with -target, or has deferred changes. Plan again in full.';
  return { reason: 'plan-incomplete', message: `The plan ${what}. ${why}` };
}

/** Credentials for another account or region find nothing, and the engine takes that for deletion. */
function everythingGone({ subjects, knowledge, input }: Context): Doubt | null {
  if (input.accountConfirmed) return null;
  const remote = subjects.filter(
    ({ managed, stored, type }) => managed && stored && !knowledge.is('local', type),
  );
  for (const [provider, objects] of groupBy(remote, (subject) => subject.provider)) {
    const fewest = objects.length === remote.length ? 2 : 3;
    if (objects.length < fewest || !objects.every(({ drift }) => drift?.action === 'delete')) continue;
    if (objects.every(({ type }) => knowledge.is('goneIfDenied', type))) {
      const message = `None of the ${objects.length} objects of ${provider} was found. This provider says the same when it may not read them, or is pointed at another server. Check both before any apply.`;
      return { reason: 'read-incomplete', message };
    }
    const message =
      `None of the ${objects.length} objects of ${provider} was found, which is what credentials for the wrong account or region look like. ` +
      ['Check them before any apply.', hooksOf(objects[0]?.type ?? '').accountAdvice]
        .filter(Boolean)
        .join(' ');
    return { reason: 'wrong-account', message };
  }
  return null;
}

/** Whether the state is empty, with nothing to show that it should be. */
export const mayLackState = indexed(({ subjects, input: { stateConfirmed, baseCode } }) => {
  const firstCode =
    baseCode?.problems.length === 0 &&
    baseCode.missingModules.length === 0 &&
    [...baseCode.modules.values()].every(({ resources }) => resources.length === 0);
  return !stateConfirmed && !firstCode && !subjects.some(({ managed, stored }) => managed && stored);
});

function emptyState(context: Context): Doubt | null {
  const { plan, refreshOnly } = context;
  const declares = refreshOnly
    ? [...plan.blocks.values()].some(({ managed }) => managed)
    : plan.changes.some(({ action }) => action === 'create');
  if (!declares || !mayLackState(context)) return null;
  const message =
    'The state is empty. That is right for a first apply; otherwise the state was not found, and an apply would create everything again. Check the backend, its key and the workspace.';
  return { reason: 'missing-state', message };
}

function partlyRead(context: Context): Doubt | null {
  const values = context.subjects.flatMap((subject) =>
    subject.drifted
      .filter((difference) => isUnread(difference, subject, context))
      .map(({ attribute }) => `${subject.address}.${attribute}`),
  );
  if (values.length === 0) return null;
  const message = `The provider could not read ${listed(values)}, and hid the error. Check that the credentials may read it; a plan with TF_LOG=WARN names the call.`;
  return { reason: 'read-incomplete', message };
}
