import { Button } from '@mantine/core';
import { IconBell, IconCheck, IconUser, IconZzz } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { useAction } from '../api/action.ts';
import { useRole } from '../api/session.ts';
import { DeadlineField, NoteField, OwnerField } from './fields.tsx';
import { FormDialog } from './form-dialog.tsx';
import { Tag } from './tag.tsx';
import { Ago, useNow } from './time.tsx';

/** What findings and anomalies both keep of their triage. */
export interface Triaged {
  acknowledgedBy: string | null;
  assignee: string | null;
  snoozedUntil: string | null;
}

export interface TriageChange {
  acknowledged?: boolean;
  assignee?: string | null;
  snoozedUntil?: string | null;
  note?: string;
}

export function isSnoozed({ snoozedUntil }: Triaged, now: number): boolean {
  return snoozedUntil !== null && Date.parse(snoozedUntil) > now;
}

export function TriageTags({ of }: { of: Triaged }): ReactNode {
  const now = useNow();
  return (
    <>
      {of.acknowledgedBy && (
        <Tag>
          <IconCheck size={12} aria-hidden />
          Acknowledged
        </Tag>
      )}
      {of.assignee && (
        <Tag>
          <IconUser size={12} aria-label="Assigned to" />
          {of.assignee}
        </Tag>
      )}
      {isSnoozed(of, now) && (
        <Tag>
          <IconZzz size={12} aria-hidden />
          Wakes <Ago at={of.snoozedUntil} />
        </Tag>
      )}
    </>
  );
}

interface TriageButtonsProps {
  items: Triaged[];
  /** Such as "3 findings". */
  subject: string;
  save: (change: TriageChange) => Promise<unknown>;
}

export function TriageButtons({ items, subject, save }: TriageButtonsProps): ReactNode {
  const now = useNow();
  async function change(done: string, changes: TriageChange): Promise<string> {
    await save(changes);
    return `${done} ${subject}.`;
  }
  const acknowledged = items.every(({ acknowledgedBy }) => acknowledgedBy);
  const acknowledge = useAction(() =>
    change(acknowledged ? 'Unacknowledged' : 'Acknowledged', { acknowledged: !acknowledged }),
  );
  const wake = useAction(() => change('Woke', { snoozedUntil: null }));
  if (!useRole('operator')) return null;
  return (
    <>
      <Button
        leftSection={<IconCheck size={14} aria-hidden />}
        loading={acknowledge.isPending}
        onClick={() => acknowledge.mutate()}
      >
        {acknowledged ? 'Unacknowledge' : 'Acknowledge'}
      </Button>
      <FormDialog
        label="Assign"
        icon={IconUser}
        title={`Assign ${subject}`}
        confirm="Assign"
        submit={({ optional }) =>
          change(optional('owner') ? 'Assigned' : 'Unassigned', { assignee: optional('owner') ?? null })
        }
      >
        <OwnerField
          label="Assignee"
          description="A person or a team. Leave it empty to unassign."
          required={false}
          current={items[0]?.assignee}
          data-autofocus
        />
      </FormDialog>
      {items.every((item) => isSnoozed(item, now)) ? (
        <Button
          leftSection={<IconBell size={14} aria-hidden />}
          loading={wake.isPending}
          onClick={() => wake.mutate()}
        >
          Wake
        </Button>
      ) : (
        <FormDialog
          label="Snooze"
          icon={IconZzz}
          title={`Snooze ${subject}`}
          confirm="Snooze"
          submit={({ time, optional }) =>
            change('Snoozed', { snoozedUntil: time('until'), note: optional('note') })
          }
        >
          <DeadlineField
            name="until"
            label="Until"
            description="It ends early if things get worse."
            hours={7 * 24}
            data-autofocus
          />
          <NoteField />
        </FormDialog>
      )}
    </>
  );
}
