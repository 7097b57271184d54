import { unique } from '#util/collections';
import type { Attribution, ChangeEvent, Window } from '#contracts/attribution';
import { utcMinute, listed } from '#util/wording';
import { HOUR } from '#util/time';

/** CloudTrail usually delivers within minutes and promises nothing. */
const LATE_EVENTS_MS = HOUR;
const GIVE_UP_MS = 7 * 24 * HOUR;
const MOST_EVENTS = 20;

const THROUGH: Record<ChangeEvent['via'], string> = {
  console: ' through the console',
  cli: ' through the CLI',
  terraform: ' through Terraform',
  automation: ' through an SDK',
  'aws-service': ' through an AWS service',
  unknown: '',
};

export interface Search {
  events: ChangeEvent[];
  /** The trail had more events than were read. */
  cutShort: boolean;
}

function stamps(
  { from, to }: Window,
  now: Date,
  patienceMs: number,
): Pick<Attribution, 'from' | 'to' | 'checkedAt' | 'final'> {
  const final = now.getTime() - to.getTime() >= patienceMs;
  return { from: from.toISOString(), to: to.toISOString(), checkedAt: now.toISOString(), final };
}

export function conclude({ events: found, cutShort }: Search, window: Window, now: Date): Attribution {
  const sorted = found.toSorted(
    (left, right) => Number(right.matches) - Number(left.matches) || right.at.localeCompare(left.at),
  );
  const common = { events: sorted.slice(0, MOST_EVENTS), ...stamps(window, now, LATE_EVENTS_MS) };
  const matching = sorted.filter(({ matches, source }) => matches && source === 'cloudtrail');
  const [last] = matching;
  if (last) {
    const callers = unique(
      matching.map(({ who, via }) => `${who ?? 'a caller that the trail does not name'}${THROUGH[via]}`),
    );
    const actor =
      callers.length === 1
        ? `${callers[0]} at ${utcMinute(last.at)}`
        : `one or more of ${listed(callers)}, last at ${utcMinute(last.at)}`;
    return { status: 'found', summary: `Changed by ${actor} (${last.action}).`, actor, ...common };
  }
  const recorded = sorted.find(({ source }) => source === 'config');
  const sentences = [
    common.final
      ? 'CloudTrail has no call that matches this change.'
      : 'CloudTrail has no matching call yet; its events can come late.',
    cutShort ? 'It had more events in that time than Driftline reads.' : null,
    sorted.some(({ via }) => via === 'terraform')
      ? 'Terraform itself changed the object in that time.'
      : null,
    recorded ? `AWS Config recorded a change at ${utcMinute(recorded.at)}.` : null,
  ];
  return {
    status: common.final ? 'no-match' : 'waiting',
    summary: sentences.filter(Boolean).join(' '),
    actor: null,
    ...common,
  };
}

/** `detail` holds no secret. */
export function inconclusive(
  status: 'denied' | 'failed',
  detail: string,
  window: Window,
  now: Date,
): Attribution {
  const summary =
    status === 'denied'
      ? "Who changed it is not known: the account's credentials lack cloudtrail:LookupEvents."
      : `Who changed it is not known: CloudTrail could not be asked (${detail}).`;
  return { status, summary, actor: null, events: [], ...stamps(window, now, GIVE_UP_MS) };
}

/** The credentials' own trail would have nothing, which says nothing. */
export function inAnotherAccount(id: string, window: Window, now: Date): Attribution {
  const summary = `Who changed it is not known: it is in AWS account ${id}, and the workspace's credentials are for another. Add an account with that aws.accountId or aws.roleArn to driftline.yaml.`;
  return { ...inconclusive('denied', '', window, now), summary };
}
