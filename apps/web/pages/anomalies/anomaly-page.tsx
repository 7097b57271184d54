import { Group } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Anomaly, AnomalyKind, AnomalyTriage } from '#contracts/anomaly';
import { api } from '../../api/client.ts';
import { useList } from '../../api/queries.ts';
import { number } from '../../text/format.ts';
import { NoteField } from '../../ui/fields.tsx';
import { FormDialog } from '../../ui/form-dialog.tsx';
import { TextLink, WorkspaceLink } from '../../ui/links.tsx';
import { RESOLVED, SEVERITY } from '../../ui/looks.ts';
import { Columns, Page } from '../../ui/page.tsx';
import { Bullets, Callout, Facts, Panel, PanelBody } from '../../ui/panel.tsx';
import { Empty } from '../../ui/states.tsx';
import { Badge, Tag } from '../../ui/tag.tsx';
import { LocalTime } from '../../ui/time.tsx';
import { TriageButtons } from '../../ui/triage-buttons.tsx';
import { TriageTags } from '../../ui/triage-tags.tsx';
import { ANOMALY_KINDS } from './kinds.ts';
import { FindingsTable } from '../findings/findings-table.tsx';
import { detailPage } from '../../ui/detail-page.tsx';

function Actions({ anomaly }: { anomaly: Anomaly }): ReactNode {
  const save = (change: AnomalyTriage): Promise<Anomaly> =>
    api('PATCH', 'anomalies/{id}', { id: anomaly.id, body: change });
  return (
    <>
      <TriageButtons items={[anomaly]} subject="the anomaly" save={save} />
      {anomaly.resolvable && (
        <FormDialog
          label="Resolve"
          button={{ variant: 'filled' }}
          title="Resolve the anomaly"
          confirm="Resolve"
          submit={({ optional }) =>
            save({ resolved: true, note: optional('note') }).then(() => 'Resolved the anomaly.')
          }
        >
          <NoteField label="What happened" data-autofocus />
        </FormDialog>
      )}
    </>
  );
}

const ABOUT_FINDINGS: AnomalyKind[] = [
  'plan-changed-without-commit',
  'drift-spike',
  'mass-replacement',
  'same-drift',
];

/** The provider shift and the findings that an anomaly of a plan comes from. */
function Behind({ workspaceId, name }: { workspaceId: string; name: string }): ReactNode {
  const shifts = useList('shifts', { workspaceId, harmed: true }).data ?? [];
  return (
    <>
      {shifts.map(({ id, title }) => (
        <Callout key={id} tone="info" title="A provider upgrade is changing this workspace's plan">
          <TextLink to={`/shifts/${id}`}>{title}</TextLink>
        </Callout>
      ))}
      <Panel
        title={`Findings in ${name}`}
        actions={<TextLink to={`/findings?workspaceId=${workspaceId}`}>See all</TextLink>}
      >
        <FindingsTable
          inWorkspace
          query={{ workspaceId, actionable: true, snoozed: false, followers: false, limit: 5 }}
          empty={<Empty title="Nothing to act on">Its findings are resolved, ignored or snoozed.</Empty>}
        />
      </Panel>
    </>
  );
}

function AnomalyView({ anomaly }: { anomaly: Anomaly }): ReactNode {
  const { title, kind, severity, evidence, nextStep, workspaces, workspaceCount, resolvedAt, resolvable } =
    anomaly;
  const details = {
    'First seen': <LocalTime at={anomaly.firstSeenAt} />,
    'Last changed': <LocalTime at={anomaly.changedAt} />,
    Resolved: resolvedAt && <LocalTime at={resolvedAt} />,
    Closes: !resolvedAt && (resolvable ? 'When a person resolves it' : 'By itself, when it ends'),
    Acknowledged: anomaly.acknowledgedBy && `by ${anomaly.acknowledgedBy}`,
    Assignee: anomaly.assignee,
  };
  return (
    <Page
      title={title}
      trail={[{ label: 'Anomalies', to: '/anomalies' }]}
      about={
        <>
          <Badge {...(resolvedAt ? RESOLVED : SEVERITY[severity])} />
          <Tag>{ANOMALY_KINDS[kind].label}</Tag>
          <TriageTags of={anomaly} />
        </>
      }
      actions={!resolvedAt && <Actions anomaly={anomaly} />}
    >
      <Columns
        aside={
          <Panel title="Details">
            <Facts of={details} />
          </Panel>
        }
      >
        {resolvedAt && (
          <Callout
            tone="success"
            title={anomaly.resolvedBy ? `Resolved by ${anomaly.resolvedBy}` : 'Closed by Driftline'}
          >
            <p className="lines">
              {anomaly.resolution ?? (anomaly.resolvedBy ? 'They left no note.' : 'It is no longer seen.')}
            </p>
          </Callout>
        )}
        {!resolvedAt && (
          <Callout tone={SEVERITY[severity].tone} title="What to do">
            {nextStep}
          </Callout>
        )}
        <Panel title="Evidence">
          <PanelBody>
            <Bullets of={evidence} />
          </PanelBody>
        </Panel>
        {workspaceCount > 0 && (
          <Panel
            title="Workspaces"
            hint={
              workspaceCount > workspaces.length &&
              `The first ${workspaces.length} of ${number(workspaceCount)}`
            }
          >
            <Group p="md" gap="6px 20px">
              {workspaces.map((workspace) => (
                <WorkspaceLink key={workspace.id} {...workspace} />
              ))}
            </Group>
          </Panel>
        )}
        {ABOUT_FINDINGS.includes(kind) && workspaces[0] && (
          <Behind workspaceId={workspaces[0].id} name={workspaces[0].name} />
        )}
      </Columns>
    </Page>
  );
}

export default detailPage('anomalies/{id}', (anomaly) => <AnomalyView anomaly={anomaly} />);
