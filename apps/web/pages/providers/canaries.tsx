import { IconFlask } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { useNavigate } from 'react-router';
import type { Canary, CanaryRequest } from '#contracts/canary';
import { api } from '../../api/client.ts';
import { useList } from '../../api/queries.ts';
import { someOf } from '../../text/format.ts';
import type { Fields } from '../../ui/fields.tsx';
import { FormDialog } from '../../ui/form-dialog.tsx';
import { Counted } from '../../ui/links.tsx';
import { Panel } from '../../ui/panel.tsx';
import { Empty } from '../../ui/states.tsx';
import { agoColumn, byId, PagedTable, RowLink, type Column } from '../../ui/table.tsx';
import { Mark } from '../../ui/tag.tsx';
import { CANARY_STATUS } from './looks.ts';
import { ScopeFields } from './scope-fields.tsx';

const COLUMNS: Column<Canary>[] = [
  { title: 'Result', width: 128, cell: ({ status }) => <Mark {...CANARY_STATUS[status]} /> },
  {
    title: 'Canary',
    cell: ({ id, title, affected, counts }) => (
      <RowLink to={`/providers/canaries/${id}`} detail={someOf(affected, counts.affected)}>
        {title}
      </RowLink>
    ),
  },
  {
    title: 'Affected',
    width: 90,
    needs: 'medium',
    end: true,
    cell: ({ id, counts }) => (
      <Counted count={counts.affected} to={`/providers/canaries/${id}?status=affected`} />
    ),
  },
  agoColumn('Updated', 'medium', ({ updatedAt }) => updatedAt),
];

export function NewCanaryDialog(): ReactNode {
  const navigate = useNavigate();
  async function start({ text, lines }: Fields): Promise<string> {
    const asked: CanaryRequest = {
      provider: text('provider'),
      version: text('version'),
      workspaces: lines('workspaces'),
    };
    const { id } = await api('POST', 'providers/canaries', { body: asked });
    await navigate(`/providers/canaries/${id}`);
    return 'The canary is queued.';
  }
  return (
    <FormDialog
      label="Try a version"
      icon={IconFlask}
      title="Try a version"
      confirm="Run the canary"
      submit={start}
    >
      <p className="muted">It is planned in scratch copies, and changes no workspace's status.</p>
      <ScopeFields scope={{}} required />
    </FormDialog>
  );
}

export function CanariesPanel(): ReactNode {
  return (
    <Panel title="Canaries" hint="Trial plans with a version that you have not upgraded to">
      <PagedTable
        list={useList('providers/canaries', { limit: 10 })}
        noun={['canary', 'canaries']}
        columns={COLUMNS}
        rowKey={byId}
        empty={
          <Empty title="No canary has run" icon={IconFlask}>
            One runs when a constraint admits a newer version. Choose Try a version to run one now.
          </Empty>
        }
      />
    </Panel>
  );
}
