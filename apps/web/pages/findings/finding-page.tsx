import { IconEyeOff } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import type { Attribution, ChangeEvent } from '#contracts/attribution';
import type { FindingDetail } from '#contracts/stored-finding';
import { withQuery } from '../../api/client.ts';
import { useList } from '../../api/queries.ts';
import { count, number, providerName } from '../../text/format.ts';
import { CAUSES } from '#contracts/words';
import { HARMS, NEXT_APPLY } from '../../text/vocabulary.ts';
import { TextLink, WorkspaceLink } from '../../ui/links.tsx';
import { RESOLVED, SEVERITY } from '../../ui/looks.ts';
import { Columns, Page } from '../../ui/page.tsx';
import { Bullets, Callout, Entry, Facts, Panel, PanelBody, Rows } from '../../ui/panel.tsx';
import { Badge, Tag } from '../../ui/tag.tsx';
import { Ago, LocalTime } from '../../ui/time.tsx';
import { TriageTags } from '../../ui/triage-tags.tsx';
import { NewRuleDialog } from '../rules/new-rule.tsx';
import { AcceptButton } from './accept-button.tsx';
import { Comments } from './comments.tsx';
import { DiffPanel, LastValues } from './diff.tsx';
import { FindingTriage } from './finding-triage.tsx';
import { FindingsTable } from './findings-table.tsx';
import { ProvenFix } from './fixes-patch.tsx';
import { Fixes } from './fixes.tsx';
import { canBeIgnored, changedPaths } from './ignore.ts';
import { detailPage } from '../../ui/detail-page.tsx';

interface Props {
  finding: FindingDetail;
}

function ShiftLink({ finding: { workspaceId, provider } }: Props): ReactNode {
  const shift = useList('shifts', { workspaceId, provider, limit: 1 }).data?.[0];
  return (
    shift && (
      <Callout tone="info" title="Part of a provider shift, whose page has the proof and the patch">
        <TextLink to={`/shifts/${shift.id}`}>{shift.title}</TextLink>
      </Callout>
    )
  );
}

function Cause({ finding }: Props): ReactNode {
  const { cause, confidence, evidence, root, rootId } = finding;
  return (
    <Panel
      title="Why"
      actions={
        cause !== 'unexplained' && (
          <Tag tone={confidence === 'proven' ? 'success' : 'neutral'}>
            {confidence === 'proven' ? 'Proven' : 'Likely'}
          </Tag>
        )
      }
    >
      <PanelBody>
        <p>
          <strong>{CAUSES[cause].label}.</strong> {CAUSES[cause].meaning}
        </p>
        {evidence.length > 0 && <Bullets of={evidence} />}
        {root && <p>Follows {rootId ? <TextLink to={`/findings/${rootId}`}>{root}</TextLink> : root}.</p>}
      </PanelBody>
    </Panel>
  );
}

const THROUGH: Record<ChangeEvent['via'], string> = {
  console: 'in the console',
  cli: 'with the CLI',
  terraform: 'with Terraform',
  automation: 'by automation',
  'aws-service': 'by an AWS service',
  unknown: 'by unknown means',
};

function WhoChanged({ summary, events }: Attribution): ReactNode {
  return (
    <Panel title="Who changed it">
      <Rows>
        <li>{summary}</li>
        {events.map(({ at, who, via, action, matches }, index) => (
          <Entry
            key={index}
            title={
              <>
                <code>{action}</code>
                {!matches && <Tag>Not this change</Tag>}
              </>
            }
          >
            <p className="muted">
              {who ?? 'An unnamed caller'} · {THROUGH[via]} · <LocalTime at={at} />
            </p>
          </Entry>
        ))}
      </Rows>
    </Panel>
  );
}

function Details({ finding }: Props): ReactNode {
  const { workspaceId, workspace, assignee, objectId, resolvedAt, changes } = finding;
  return (
    <Panel title="Details">
      <Facts
        of={{
          Workspace: <WorkspaceLink id={workspaceId} name={workspace} />,
          Account: finding.account,
          Team: finding.team,
          Environment: finding.environment,
          Provider: providerName(finding.provider),
          Object: objectId && <code>{objectId}</code>,
          'First seen': <LocalTime at={finding.firstSeenAt} />,
          'Last seen': <Ago at={finding.lastSeenAt} />,
          Updated: changes > 0 && count(changes, 'time'),
          Resolved: resolvedAt && <LocalTime at={resolvedAt} />,
          Acknowledged: finding.acknowledgedBy && `by ${finding.acknowledgedBy}`,
          Accepted: finding.accepted && `by ${finding.accepted.by}`,
          Assignee: assignee && <TextLink to={withQuery('/findings', { assignee })}>{assignee}</TextLink>,
        }}
      />
    </Panel>
  );
}

function Verdict({ finding: { resolvedAt, summary, nextApply, warnings, severity } }: Props): ReactNode {
  if (resolvedAt)
    return (
      <Callout
        tone="success"
        title={
          <>
            Resolved <Ago at={resolvedAt} />. What follows is how it last looked.
          </>
        }
      >
        {summary}
      </Callout>
    );
  return (
    <Callout tone={SEVERITY[severity].tone} title={NEXT_APPLY[nextApply].sentence}>
      <p>{summary}</p>
      {warnings.length > 0 && <Bullets of={warnings} />}
    </Callout>
  );
}

function FindingView({ finding }: Props): ReactNode {
  const {
    id,
    address,
    workspace,
    workspaceId,
    severity,
    cause,
    harm,
    resolvedAt,
    ignoredBy,
    actionable,
    followers,
    diff,
  } = finding;
  const drifted = diff.some(({ origin }) => origin === 'drift');
  return (
    <Page
      title={address}
      trail={[
        { label: 'Findings', to: '/findings' },
        { label: workspace, to: `/workspaces/${workspaceId}` },
      ]}
      about={
        <>
          <Badge {...(resolvedAt ? RESOLVED : SEVERITY[severity])} />
          <Tag>{CAUSES[cause].label}</Tag>
          {harm && <Tag tone="danger">{HARMS[harm]}</Tag>}
          {!actionable &&
            (ignoredBy ? (
              <TextLink to="/rules">Ignored by a rule</TextLink>
            ) : (
              <Tag>{finding.accepted ? 'Accepted' : 'Noise'}</Tag>
            ))}
          <TriageTags of={finding} />
        </>
      }
      actions={
        !resolvedAt && (
          <>
            <FindingTriage findings={[finding]} />
            <AcceptButton finding={finding} />
            {canBeIgnored(finding) && (
              <NewRuleDialog
                label="Ignore"
                icon={IconEyeOff}
                start={{ workspace, address, attributes: changedPaths(finding) }}
              />
            )}
          </>
        )
      }
    >
      <Columns
        aside={
          <>
            <Cause finding={finding} />
            {finding.attribution && <WhoChanged {...finding.attribution} />}
            <Details finding={finding} />
            <Comments findingId={id} />
          </>
        }
      >
        <Verdict finding={finding} />
        {cause === 'provider-change' && <ShiftLink finding={finding} />}
        <DiffPanel
          diff={diff}
          origin={drifted ? 'drift' : 'plan'}
          isInState={cause === 'undeclared' || finding.absorbed}
        />
        {finding.lastValues && <LastValues of={finding.lastValues} />}
        <Fixes fixes={finding.fixes} />
        <ProvenFix key={id} finding={finding} />
        {drifted && <DiffPanel diff={diff} origin="plan" />}
        {followers > 0 && (
          <Panel title="Followers" hint={`${number(followers)} more that change only because this does`}>
            <FindingsTable inWorkspace query={{ workspaceId, root: address }} empty={null} />
          </Panel>
        )}
      </Columns>
    </Page>
  );
}

export default detailPage('findings/{id}', (finding) => <FindingView finding={finding} />);
