import { listed } from '#analysis/summary';
import type { Finding } from '#contracts/finding';
import type { RecoveryCheck } from '#contracts/shift';
import type { Snapshot } from '#scanning/outcome';
import { counted } from '../wording.ts';

/** A workspace before the version that harmed it. */
export interface Baseline {
  serial: number;
  lineage: string;
  /** The identity of each object that the version would have touched, by address. */
  objects: Record<string, string | null>;
}

export interface AfterRecovery extends Pick<Snapshot, 'state' | 'inventory'> {
  /** Of a normal plan with refresh on. */
  findings: Finding[];
  /** What init, run as the pipeline runs it, would do to the lock file. Null for nothing. */
  lockFileChange: string | null;
}

export function baselineOf({ state, inventory }: Snapshot, findings: Finding[]): Baseline {
  const touched = new Set(findings.map(({ address }) => address));
  const objects = inventory.filter(({ address }) => touched.has(address));
  return {
    serial: state.serial,
    lineage: state.lineage,
    objects: Object.fromEntries(objects.map(({ address, identity }) => [address, identity])),
  };
}

function verdict(check: RecoveryCheck['check'], fault: string | null, success: string): RecoveryCheck {
  return { check, passed: fault === null, detail: fault ?? success };
}

export function checkRecovery(before: Baseline, after: AfterRecovery): RecoveryCheck[] {
  const planned = [
    ...new Set(
      after.findings.filter(({ nextApply }) => nextApply !== 'leaves').map(({ address }) => address),
    ),
  ];
  const identities = new Map(after.inventory.map(({ address, identity }) => [address, identity]));
  const objects = Object.keys(before.objects);
  const changed = objects.filter((address) => identities.get(address) !== before.objects[address]);
  const unmoved = after.state.serial === before.serial && after.state.lineage === before.lineage;
  return [
    verdict(
      'plan-empty',
      planned.length > 0 ? `With refresh on, the plan still changes ${listed(planned)}.` : null,
      'With refresh on, the plan is empty.',
    ),
    verdict(
      'ids-unchanged',
      changed.length > 0 ? `Replaced or gone since the move: ${listed(changed)}.` : null,
      `The ids of the ${counted(objects.length, 'resource')} at risk are unchanged.`,
    ),
    verdict(
      'serial-unmoved',
      unmoved
        ? null
        : `The state was written after the move (serial ${before.serial}, now ${after.state.serial}), so it may hold values that the bad version read.`,
      `The serial is still ${before.serial}.`,
    ),
    verdict('lock-file-untouched', after.lockFileChange, 'init leaves the lock file as it is.'),
  ];
}
