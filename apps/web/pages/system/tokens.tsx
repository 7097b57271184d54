import { NativeSelect, TextInput } from '@mantine/core';
import { IconKey, IconPlus } from '@tabler/icons-react';
import { useState, type ReactNode } from 'react';
import type { ApiToken, CreatedToken, NewToken, Role } from '#contracts/access';
import { api } from '../../api/client.ts';
import { useList } from '../../api/queries.ts';
import { ROLES } from '../../api/session.ts';
import { words } from '../../text/format.ts';
import { FieldRow } from '../../ui/fields.tsx';
import { CodeBlock } from '../../ui/code.tsx';
import type { Fields } from '../../ui/fields.tsx';
import { FormDialog } from '../../ui/form-dialog.tsx';
import { Callout, Panel } from '../../ui/panel.tsx';
import { Empty } from '../../ui/states.tsx';
import { byId, Clipped, PagedTable, type Column } from '../../ui/table.tsx';
import { Tag } from '../../ui/tag.tsx';
import { Ago } from '../../ui/time.tsx';

function Revoke({ id, name, status, revocable }: ApiToken): ReactNode {
  if (!revocable) return <Tag>{status === 'active' ? 'Set at start' : words(status)}</Tag>;
  return (
    <FormDialog
      danger
      label="Revoke"
      button={{ size: 'compact-xs' }}
      title={`Revoke ${name}`}
      confirm="Revoke"
      submit={() => api('DELETE', 'tokens/{id}', { id }).then(() => `Revoked ${name}.`)}
    >
      <p>Whatever uses this token loses access at once. This cannot be undone.</p>
    </FormDialog>
  );
}

const COLUMNS: Column<ApiToken>[] = [
  {
    title: 'Name',
    cell: ({ name, status }) =>
      status === 'active' ? <strong>{name}</strong> : <s className="muted">{name}</s>,
  },
  { title: 'Role', width: 90, cell: ({ role }) => words(role) },
  { title: 'Made by', width: 160, needs: 'wide', cell: ({ createdBy }) => <Clipped>{createdBy}</Clipped> },
  { title: 'Last used', width: 100, needs: 'medium', cell: ({ lastUsedAt }) => <Ago at={lastUsedAt} /> },
  { title: 'Expires', width: 100, needs: 'medium', cell: ({ expiresAt }) => <Ago at={expiresAt} /> },
  { title: 'Actions', header: null, width: 112, end: true, cell: (token) => <Revoke {...token} /> },
];

export function Tokens(): ReactNode {
  const tokens = useList('tokens');
  const [created, setCreated] = useState<CreatedToken>();

  async function create({ text }: Fields): Promise<string> {
    const token: NewToken = {
      name: text('name'),
      role: text('role') as Role,
      expiresInDays: Number(text('days')),
    };
    setCreated(await api('POST', 'tokens', { body: token }));
    return `Created ${token.name}.`;
  }

  const dialog = (
    <FormDialog
      label="New token"
      icon={IconPlus}
      title="New API token"
      confirm="Create the token"
      submit={create}
    >
      <TextInput
        name="name"
        label="Name"
        description="Shown in the audit log. No two active tokens can share one."
        required
        maxLength={100}
        data-autofocus
      />
      <FieldRow>
        <NativeSelect
          name="role"
          label="Role"
          data={ROLES.map((role) => ({ value: role, label: words(role) }))}
        />
        <TextInput
          name="days"
          type="number"
          label="Days until it expires"
          required
          min={1}
          max={730}
          defaultValue={90}
        />
      </FieldRow>
    </FormDialog>
  );
  return (
    <>
      {created && (
        <Callout tone="success" title="Copy the token now. It is not shown again.">
          <CodeBlock label={created.name}>{created.token}</CodeBlock>
        </Callout>
      )}
      <Panel title="API tokens" actions={dialog}>
        <PagedTable
          list={tokens}
          noun="token"
          columns={COLUMNS}
          rowKey={byId}
          empty={
            <Empty title="No tokens" icon={IconKey}>
              Make one for each script or pipeline, with the least role it needs.
            </Empty>
          }
        />
      </Panel>
    </>
  );
}
