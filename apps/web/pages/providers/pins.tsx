import { Group, TextInput } from '@mantine/core';
import { IconPin } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Pin, PinChange } from '#contracts/pin';
import { announceWarning } from '../../api/action.ts';
import { api } from '../../api/client.ts';
import { useList } from '../../api/queries.ts';
import { providerName, someOf } from '../../text/format.ts';
import { DeadlineField, FieldRow, NoteField, OwnerField, type Fields } from '../../ui/fields.tsx';
import { FormDialog } from '../../ui/form-dialog.tsx';
import { Callout, Entry, Fold, Panel, Rows } from '../../ui/panel.tsx';
import { Empty } from '../../ui/states.tsx';
import { Paged } from '../../ui/table.tsx';
import { Badge, Tag } from '../../ui/tag.tsx';
import { Ago } from '../../ui/time.tsx';
import { CANARY_STATUS, PIN_STATUS } from './looks.ts';
import { Patch } from './remedies.tsx';
import { ScopeFields, type Scope } from './scope-fields.tsx';

function TermFields({ pin }: { pin?: Pin }): ReactNode {
  return (
    <>
      <TextInput
        name="link"
        type="url"
        label="Link"
        description="The provider's issue, or your own ticket."
        required
        defaultValue={pin?.link}
      />
      <FieldRow>
        <OwnerField current={pin?.owner} />
        <DeadlineField name="reviewAt" label="Review" hours={30 * 24} current={pin?.reviewAt} />
      </FieldRow>
    </>
  );
}

function termsOf({ text, time }: Fields): Required<PinChange> {
  return { owner: text('owner'), link: text('link'), reviewAt: time('reviewAt') };
}

async function create(fields: Fields): Promise<string | void> {
  const scope = {
    provider: fields.text('provider'),
    version: fields.text('version'),
    workspaces: fields.lines('workspaces'),
  };
  const { warning } = await api('POST', 'providers/pins', { body: { ...scope, ...termsOf(fields) } });
  if (warning) return announceWarning('Recorded the pin, but check it', warning);
  return 'Recorded the pin. Each newer release will be tried against it.';
}

export function NewPinDialog({ scope = {} }: { scope?: Scope }): ReactNode {
  return (
    <FormDialog
      wide
      label="Record a pin"
      icon={IconPin}
      title="Record a pin"
      confirm="Record the pin"
      submit={create}
    >
      <p className="muted">
        Give the version to stay on. The pin itself goes in your code; Driftline says when it can go.
      </p>
      <ScopeFields scope={scope} required />
      <TermFields />
    </FormDialog>
  );
}

function PinRow({ pin }: { pin: Pin }): ReactNode {
  const {
    id,
    provider,
    version,
    workspaces,
    status,
    overdue,
    summary,
    owner,
    link,
    reviewAt,
    removedAt,
    retests,
  } = pin;
  const actions = (
    <>
      <FormDialog
        label="Edit"
        title="Edit the pin"
        confirm="Save"
        submit={(fields) =>
          api('PATCH', 'providers/pins/{id}', { id, body: termsOf(fields) }).then(() => 'Saved the pin.')
        }
      >
        <TermFields pin={pin} />
      </FormDialog>
      <FormDialog
        label="Remove"
        title="Remove the pin"
        confirm="Remove"
        submit={({ text }) =>
          api('POST', 'providers/pins/{id}/remove', { id, body: { note: text('note') } }).then(
            () => 'Removed the pin.',
          )
        }
      >
        <NoteField label="Why it can go" required data-autofocus />
      </FormDialog>
    </>
  );
  return (
    <Entry
      title={
        <>
          <Badge {...PIN_STATUS[status]} />
          {providerName(provider)} {version} in {someOf(workspaces) || 'every workspace'}
          {overdue && <Tag tone="danger">Overdue</Tag>}
        </>
      }
      actions={!removedAt && actions}
    >
      {pin.warning && !removedAt && <Callout tone="warning">{pin.warning}</Callout>}
      <p>{summary}</p>
      <p className="muted">
        Owned by {owner} · {removedAt ? 'removed' : 'review'} <Ago at={removedAt ?? reviewAt} /> ·{' '}
        <a className="link" href={link} target="_blank" rel="noreferrer">
          {link}
        </a>
      </p>
      {retests.length > 0 && (
        <Group gap={6}>
          <span className="muted">Retested:</span>
          {retests.map((retest) => (
            <Link key={retest.canaryId} to={`/providers/canaries/${retest.canaryId}`}>
              <Badge {...CANARY_STATUS[retest.status]} label={`${retest.version} ${retest.status}`} />
            </Link>
          ))}
        </Group>
      )}
      {!removedAt && (
        <Fold label="The patch">
          <Patch of="providers/pins" id={id} />
        </Fold>
      )}
    </Entry>
  );
}

export function PinRows({ pins }: { pins: Pin[] }): ReactNode {
  return (
    <Rows>
      {pins.map((pin) => (
        <PinRow key={pin.id} pin={pin} />
      ))}
    </Rows>
  );
}

export function PinsTab(): ReactNode {
  return (
    <Panel>
      <Paged
        list={useList('providers/pins')}
        noun="pin"
        empty={
          <Empty title="No pins" icon={IconPin}>
            Record a pin when you stay on an old version, so that it has an owner and an end.
          </Empty>
        }
      >
        {(pins) => <PinRows pins={pins} />}
      </Paged>
    </Panel>
  );
}
