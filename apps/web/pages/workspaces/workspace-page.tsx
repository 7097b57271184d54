import { IconCircleCheck, IconHelpHexagon } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import type { Advice, WorkspaceDetail } from '#contracts/workspace';
import { useList } from '../../api/queries.ts';
import { count, number } from '../../text/format.ts';
import { CodeBlock } from '../../ui/code.tsx';
import { TextLink } from '../../ui/links.tsx';
import { STATUS } from '../../ui/looks.ts';
import { Columns, Page } from '../../ui/page.tsx';
import { Bullets, Panel, PanelBody } from '../../ui/panel.tsx';
import { Empty } from '../../ui/states.tsx';
import { Badge, Tag } from '../../ui/tag.tsx';
import { FindingsTable } from '../findings/findings-table.tsx';
import { ExposuresPanel } from '../providers/exposures.tsx';
import { Activity, ScanButtons } from './activity.tsx';
import { Timeline } from './timeline.tsx';
import { Warnings } from './warnings.tsx';
import { WorkspaceFacts } from './workspace-facts.tsx';
import { detailPage } from '../../ui/detail-page.tsx';

function AdvicePanel({ moves, notes }: Advice): ReactNode {
  if (moves.length + notes.length === 0) return null;
  return (
    <Panel title="Advice">
      <PanelBody>
        {notes.length > 0 && <Bullets of={notes} />}
        {moves.length > 0 && (
          <CodeBlock label={`${count(moves.length, 'moved block')}, to keep the objects`} download="moved.tf">
            {moves.map(({ from, to }) => `moved {\n  from = ${from}\n  to   = ${to}\n}\n`).join('\n')}
          </CodeBlock>
        )}
      </PanelBody>
    </Panel>
  );
}

function WorkspaceView({ workspace }: { workspace: WorkspaceDetail }): ReactNode {
  const { id, name, status, account, team, environment, toActOn, removedAt } = workspace;
  const exposures = useList('providers/exposures', { workspaceId: id });
  const owners = Object.entries({ Account: account, Team: team, Environment: environment }).filter(
    ([, value]) => value,
  );
  const empty =
    status === 'unknown' ? (
      <Empty title="No result to go by" icon={IconHelpHexagon}>
        Unknown is not clean. Fix what stops the scan, then choose Scan now.
      </Empty>
    ) : (
      <Empty title="Nothing to act on" icon={IconCircleCheck}>
        {status === 'clean' ? (
          'The last scan found nothing that needs you.'
        ) : (
          <TextLink to={`/findings?view=snoozed&workspaceId=${id}`}>All its findings are snoozed.</TextLink>
        )}
      </Empty>
    );
  return (
    <Page
      title={name}
      trail={[{ label: 'Workspaces', to: '/workspaces' }]}
      about={
        <>
          <Badge {...STATUS[status]} />
          <Activity of={workspace} />
          {owners.map(([label, value]) => (
            <Tag key={label}>
              {label}: {value}
            </Tag>
          ))}
        </>
      }
      actions={!removedAt && <ScanButtons workspace={workspace} />}
    >
      <Columns aside={<WorkspaceFacts workspace={workspace} />}>
        <Warnings workspace={workspace} />
        <Panel
          title="Findings"
          hint={toActOn > 0 && `${number(toActOn)} to act on`}
          actions={<TextLink to={`/findings?workspaceId=${id}`}>See all</TextLink>}
        >
          <FindingsTable
            inWorkspace
            query={{ workspaceId: id, actionable: true, snoozed: false, followers: false, limit: 8 }}
            empty={empty}
          />
        </Panel>
        <AdvicePanel {...workspace} />
        <ExposuresPanel title="How a version could get in" exposures={exposures.data ?? []} inWorkspace />
        <Timeline workspaceId={id} />
      </Columns>
    </Page>
  );
}

export default detailPage('workspaces/{id}', (workspace) => <WorkspaceView workspace={workspace} />);
