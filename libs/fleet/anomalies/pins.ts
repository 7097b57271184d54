import type { Pin } from '#contracts/pin';
import { providerLabel } from '../names.ts';
import { utcMinute } from '../wording.ts';
import type { Sighting } from './sighting.ts';

export function overduePin(pin: Pin, workspaceIds: string[]): Sighting {
  return {
    kind: 'pin-overdue',
    subject: `pin:${pin.id}`,
    workspaceIds,
    mark: null,
    groupKey: 'anomaly:pin-overdue',
    severity: 'low',
    title: `The pin of ${providerLabel(pin.provider)} at ${pin.version} is past its review date`,
    evidence: [`${pin.owner} was to review it by ${utcMinute(pin.reviewAt)}.`, pin.summary, pin.link],
    nextStep: `${pin.owner}: remove the pin, or set a new review date.`,
  };
}
