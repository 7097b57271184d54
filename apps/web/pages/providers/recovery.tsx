import type { ReactNode } from 'react';
import type { Recovery, RecoveryCheck } from '#contracts/shift';
import { Mark } from '../../ui/tag.tsx';
import { RECOVERY } from './looks.ts';

const CHECKS: Record<RecoveryCheck['check'], string> = {
  'plan-empty': 'Plan empty, with refresh',
  'ids-unchanged': 'Ids unchanged',
  'serial-unmoved': 'State serial unmoved',
  'lock-file-untouched': 'Lock file untouched by init',
};

export function RecoveryChecks({ checks }: Recovery): ReactNode {
  return checks.map(({ check, passed, detail }) => (
    <p key={check}>
      <Mark
        {...RECOVERY[passed ? 'verified' : 'failed']}
        label={`${CHECKS[check]}: ${passed ? 'yes' : 'no'}.`}
      />{' '}
      <span className="muted">{detail}</span>
    </p>
  ));
}
