import { IconThumbUp } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import type { FindingDetail } from '#contracts/stored-finding';
import { api } from '../../api/client.ts';
import { ActionButton } from '../../ui/action-button.tsx';
import { NoteField } from '../../ui/fields.tsx';
import { FormDialog } from '../../ui/form-dialog.tsx';

export function AcceptButton({ finding }: { finding: FindingDetail }): ReactNode {
  const { id, cause, nextApply, actionable, accepted, resolvedAt } = finding;
  async function save(isAccepted: boolean, comment?: string): Promise<string> {
    await api('POST', 'findings/accept', { body: { ids: [id], accepted: isAccepted, comment } });
    return isAccepted ? 'Accepted until the value changes.' : 'No longer accepted.';
  }
  if (resolvedAt) return null;
  if (accepted) {
    return (
      <ActionButton icon={IconThumbUp} run={() => save(false)}>
        Stop accepting
      </ActionButton>
    );
  }
  const isByHand = cause === 'out-of-band-change' || cause === 'undeclared';
  if (!actionable || !isByHand || nextApply === 'replaces' || nextApply === 'destroys') return null;
  return (
    <FormDialog
      label="Accept"
      icon={IconThumbUp}
      title="Accept this value, until it changes"
      confirm="Accept"
      submit={({ optional }) => save(true, optional('note'))}
    >
      <p>
        It stops alerting and no longer counts towards the status. The code stays as it is
        {nextApply === 'updates' && ', so the next apply still reverts it'}.
      </p>
      <NoteField />
    </FormDialog>
  );
}
