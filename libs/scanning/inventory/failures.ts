import { describeFault, statusOf } from '#cloud/fault';
import { failureOf } from '#engine/causes-of-failure';
import { messageOf } from '#util/errors';
import { CRASHED } from './restarting.ts';

/** The service is not offered in the region, not switched on in the account, or not part of an emulator. */
const UNSUPPORTED =
  /no such host|ENOTFOUND|StatusCode: (404|501)\b|UnknownOperation|InvalidAction|Unsupported(Operation|Region)|Not ?(yet )?Implemented|OptInRequired|SubscriptionRequired|not subscribed|not (supported|available) in this region/i;
/** An error page in place of the service's own answer. */
const NOT_THE_SERVICE = /^(?=[^]*StatusCode: 500\b)[^]*(deserializ|syntax error)/i;
const NOT_FOUND = /NotFound|NoSuch|does not exist|couldn't find resource|empty result/i;

/** A provider gives only text, so an SDK's error is put in the same words. Not yet redacted. */
export function errorText(error: unknown): string {
  const status = statusOf(error);
  if (status === undefined) return messageOf(error) || describeFault(error);
  return `${(error as Error).name}: ${describeFault(error)} (StatusCode: ${status})`;
}

/** `isOffered` says that the service is known to exist there. */
export function reasonOf(error: string, isOffered = false): string {
  if (error === CRASHED) return 'provider-crashed';
  const { reason } = failureOf([{ severity: 'error', summary: '', detail: error, place: '' }], {
    reason: 'plan-failed',
    advice: '',
  });
  if (reason !== 'plan-failed' && reason !== 'cloud-unreachable') return reason;
  if (UNSUPPORTED.test(error) || (!isOffered && NOT_THE_SERVICE.test(error))) return 'unsupported';
  return reason === 'plan-failed' ? 'list-failed' : reason;
}

export function saysNotFound(error: string): boolean {
  return NOT_FOUND.test(error) && ['unsupported', 'list-failed'].includes(reasonOf(error));
}

/** Of an error from a backend or an attempt, which are safe to show. */
export function problemOf(error: unknown): { reason: string; message: string } {
  const { reason } = (error ?? {}) as { reason?: unknown };
  return { reason: typeof reason === 'string' ? reason : 'state-unreadable', message: messageOf(error) };
}
