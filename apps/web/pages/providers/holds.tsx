import { IconHandStop } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import type { Hold, HoldChange } from '#contracts/hold';
import { api } from '../../api/client.ts';
import { useList } from '../../api/queries.ts';
import { holdScope } from '../../text/vocabulary.ts';
import { DeadlineField, FieldRow, NoteField, OwnerField, type Fields } from '../../ui/fields.tsx';
import { FormDialog } from '../../ui/form-dialog.tsx';
import { Entry, Panel, Rows } from '../../ui/panel.tsx';
import { Empty } from '../../ui/states.tsx';
import { Paged } from '../../ui/table.tsx';
import { Tag } from '../../ui/tag.tsx';
import { Ago } from '../../ui/time.tsx';
import { ScopeFields, type Scope } from './scope-fields.tsx';

function TermFields({ hold }: { hold?: Hold }): ReactNode {
  return (
    <FieldRow>
      <OwnerField current={hold?.owner} />
      <DeadlineField name="reconveneAt" label="Review" hours={24} current={hold?.reconveneAt} />
    </FieldRow>
  );
}

function termsOf({ text, time }: Fields): Required<HoldChange> {
  return { owner: text('owner'), reconveneAt: time('reconveneAt') };
}

async function create(fields: Fields): Promise<string> {
  const { optional, lines, text } = fields;
  const hold = {
    provider: optional('provider'),
    version: optional('version'),
    workspaces: lines('workspaces'),
    reason: text('reason'),
  };
  await api('POST', 'providers/holds', { body: { ...hold, ...termsOf(fields) } });
  return 'The hold is in place.';
}

export function NewHoldDialog({ scope = {}, reason }: { scope?: Scope; reason?: string }): ReactNode {
  return (
    <FormDialog
      wide
      label="Place a hold"
      icon={IconHandStop}
      button={{ variant: 'filled' }}
      title="Place a hold"
      confirm="Place the hold"
      submit={create}
    >
      <p className="muted">
        Until someone releases the hold, <code>driftline gate --server</code> fails for the plans that it
        covers.
      </p>
      <ScopeFields scope={scope} required={false} />
      <NoteField name="reason" label="Reason" required defaultValue={reason} />
      <TermFields />
    </FormDialog>
  );
}

function HoldActions({ hold }: { hold: Hold }): ReactNode {
  const { id } = hold;
  return (
    <>
      <FormDialog
        label="Edit"
        title="Edit the hold"
        confirm="Save"
        submit={(fields) =>
          api('PATCH', 'providers/holds/{id}', { id, body: termsOf(fields) }).then(() => 'Saved the hold.')
        }
      >
        <TermFields hold={hold} />
      </FormDialog>
      <FormDialog
        label="Release"
        title="Release the hold"
        confirm="Release"
        submit={({ text }) =>
          api('POST', 'providers/holds/{id}/release', { id, body: { note: text('note') } }).then(
            () => 'Released the hold.',
          )
        }
      >
        <NoteField label="Why applies are safe again" required data-autofocus />
      </FormDialog>
    </>
  );
}

export function HoldRows({ holds }: { holds: Hold[] }): ReactNode {
  return (
    <Rows>
      {holds.map((hold) => (
        <Entry
          key={hold.id}
          title={
            <>
              <Tag tone={hold.releasedAt ? 'neutral' : 'caution'}>
                {hold.releasedAt ? 'Released' : 'On hold'}
              </Tag>
              {holdScope(hold)}
              {hold.overdue && <Tag tone="danger">Overdue</Tag>}
            </>
          }
          actions={!hold.releasedAt && <HoldActions hold={hold} />}
        >
          <p>{hold.reason}</p>
          <p className="muted">
            Owned by {hold.owner} · {hold.releasedAt ? `released by ${hold.releasedBy}` : 'due for review'}{' '}
            <Ago at={hold.releasedAt ?? hold.reconveneAt} />
          </p>
        </Entry>
      ))}
    </Rows>
  );
}

export function HoldsTab(): ReactNode {
  return (
    <Panel>
      <Paged
        list={useList('providers/holds')}
        noun="hold"
        empty={
          <Empty title="No holds" icon={IconHandStop}>
            Choose Place a hold to stop a bad version at the gate while you look into it.
          </Empty>
        }
      >
        {(holds) => <HoldRows holds={holds} />}
      </Paged>
    </Panel>
  );
}
